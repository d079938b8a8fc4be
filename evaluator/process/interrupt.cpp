#include "process/interrupt.h"

#include <csignal>
#include <initializer_list>

#include "support/error.h"

namespace kettle {
namespace {

volatile std::sig_atomic_t interrupted = 0;
int deferrals = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup
  std::signal(SIGPIPE, SIG_IGN);
}

bool was_interrupted() {
  return interrupted != 0 && deferrals == 0;
}

void stop_if_interrupted() {
  if (was_interrupted()) throw UserError(ExitCode::Interrupted, "interrupted");
}

InterruptsDeferred::InterruptsDeferred() {
  ++deferrals;
}

InterruptsDeferred::~InterruptsDeferred() {
  --deferrals;
}

void reset_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGCHLD}) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace kettle
