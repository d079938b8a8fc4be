#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

#include "boards/case.h"
#include "result/verdict.h"
#include "worker/harness/loop/check_method.h"

namespace kettle {

/// An exception that the eval script catches in an untimed call, and reports as a failed case.
class CaughtError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The bytes of one call's tensors.
struct Footprint {
  std::int64_t read = 0;
  std::int64_t written = 0;
  /// The parts of those that no right kernel can leave alone.
  std::int64_t least_read = read;
  std::int64_t least_written = written;

  std::int64_t total() const { return read + written; }
};

/// What a workload needs besides, to be run through CUDA graphs.
class Graphs {
 public:
  using Work = std::function<void()>;

  virtual ~Graphs() = default;

  /// Records what `work` launches, and returns what replays that.
  virtual Work capture(const Work& work) = 0;
  /// The same for one call on clones of the inputs. Throws `CaughtError` if it cannot be captured.
  virtual Work capture_call() = 0;
  /// Generates other inputs, copies them into those clones and gives the checker its own copy.
  virtual void refill(const Arguments& arguments) = 0;

  /// Runs `work` with a queue other than the default one as torch's current queue.
  virtual void on_side_queue(const Work& work) = 0;
  /// Zeroes a buffer that lasts as long as the inputs, which a graph can therefore record.
  virtual void flush() = 0;
};

/// A board's task and a submission, as the loop drives them.
///
/// Each step frees memory when the official harness does. That order decides which addresses the
/// next tensors get and what an unwritten one holds, and so some verdicts.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual void load_submission() = 0;

  /// Makes one input for each of `batch`.
  virtual void generate(std::span<const Arguments> batch) = 0;
  /// Until this, the checker has the inputs themselves. See `Cloning` for `parts`.
  virtual void copy_for_checker(std::span<const std::string> parts) = 0;

  /// Calls the submission on each input and keeps the outputs. Only this step is ever timed.
  virtual void call() = 0;
  virtual void call_on_clones() = 0;

  Verdict check(std::size_t index, CheckMethod method) {
    is_checking_ = true;
    Verdict verdict = run_checker(index, method);
    is_checking_ = false;
    return verdict;
  }

  /// After an exception, whether it came from the board's checker and not from the submission.
  bool is_checking() const { return is_checking_; }

  /// Of the first input, while its output is kept.
  virtual Footprint footprint() = 0;

  virtual void drop_outputs() = 0;
  virtual void drop_checkers_copy() = 0;
  virtual void drop_everything() = 0;

  // Only some dialects use these, and the built-in boards' is not among them.
  virtual void run_tasks_flush() { throw std::logic_error("the task has no flush of its own"); }
  virtual void disable_autograd() { throw std::logic_error("the task does not use autograd"); }
  virtual Graphs& graphs() { throw std::logic_error("the task cannot be run in a graph"); }

 private:
  virtual Verdict run_checker(std::size_t index, CheckMethod method) = 0;

  bool is_checking_ = false;
};

}  // namespace kettle
