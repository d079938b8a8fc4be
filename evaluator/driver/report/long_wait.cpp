#include "driver/report/long_wait.h"

#include <unistd.h>

#include <csignal>

namespace kettle {
namespace {

constexpr std::chrono::seconds long_wait(2);

}  // namespace

LongWait::LongWait(int descriptor) : descriptor_(descriptor) {
  // The thread starts with all signals blocked, so that Ctrl-C still wakes the main one.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  thread_ = std::thread(&LongWait::print_each_long_one, this);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

LongWait::~LongWait() {
  {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void LongWait::waiting_for(std::string text) {
  if (text.ends_with(')')) text = text.substr(0, text.rfind(" ("));
  const std::scoped_lock lock(mutex_);
  text_ = std::move(text);
  changed_.notify_one();
}

void LongWait::print_each_long_one() {
  std::unique_lock lock(mutex_);
  while (!has_ended_) {
    const std::string current = text_;
    const auto is_over = [&] { return has_ended_ || text_ != current; };
    if (!current.empty() && !changed_.wait_for(lock, long_wait, is_over)) {
      // Not through stdio, whose lock a fork by the main thread could copy while it is held.
      const std::string line = "waiting: " + current + '\n';
      if (write(descriptor_, line.data(), line.size()) < 0) return;
    }
    changed_.wait(lock, is_over);
  }
}

}  // namespace kettle
