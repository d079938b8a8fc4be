#include "driver/cli/watch.h"

#include <unistd.h>

#include <algorithm>

#include "process/interrupt.h"

namespace kettle {
namespace {

constexpr int poll_microseconds = 25'000;

/// A save by rename may leave no file for a moment. One that stays missing counts as a change.
constexpr int polls_while_missing = 20;

}  // namespace

void FileWatch::add(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (!stamps_.contains(file)) stamps_[file] = file_stamp(file);
  }
}

FileWatch::Stamps FileWatch::current_stamps() const {
  Stamps now = stamps_;
  for (auto& [file, stamp] : now) stamp = file_stamp(file);
  return now;
}

bool FileWatch::wait_for_save() {
  Stamps last_seen = stamps_;
  for (int steady_polls = 0; !was_interrupted(); usleep(poll_microseconds)) {
    const Stamps now = current_stamps();
    steady_polls = now == last_seen ? std::min(steady_polls + 1, polls_while_missing) : 0;
    last_seen = now;
    const bool went_missing = std::ranges::any_of(now, [&](const auto& entry) {
      return entry.second.empty() && !stamps_.at(entry.first).empty();
    });
    if (now != stamps_ && steady_polls >= (went_missing ? polls_while_missing : 1)) {
      stamps_ = now;
      return true;
    }
  }
  return false;
}

}  // namespace kettle
