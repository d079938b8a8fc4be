#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace kettle {

/// For output that cannot show a status line: prints what is waited for, once that has lasted.
class LongWait {
 public:
  explicit LongWait(int descriptor);
  LongWait(const LongWait&) = delete;
  LongWait& operator=(const LongWait&) = delete;
  ~LongWait();

  /// Empty if nothing is. A remark in parentheses at its end, such as a count, makes no new wait.
  void waiting_for(std::string text);

 private:
  void print_each_long_one();

  int descriptor_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string text_;
  bool has_ended_ = false;
  std::thread thread_;
};

}  // namespace kettle
