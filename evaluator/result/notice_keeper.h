#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "result/observer.h"

namespace kettle {

/// Keeps each notice in the result, and passes it on only once.
class NoticeKeeper final : public Observer {
 public:
  NoticeKeeper(Observer& next, std::vector<std::string>& notices)
      : next_(next), notices_(notices) {}

  void on_start(const Result& result) override { next_.on_start(result); }
  void on_secret_run(std::int64_t seed) override { next_.on_secret_run(seed); }
  void on_status(const std::string& text) override { next_.on_status(text); }
  void on_case(Phase phase, const CaseResult& result) override { next_.on_case(phase, result); }
  void on_points(std::size_t done, std::size_t total) override { next_.on_points(done, total); }

  void on_notice(const std::string& text) override {
    if (std::ranges::find(notices_, text) != notices_.end()) return;
    notices_.push_back(text);
    next_.on_notice(text);
  }

 private:
  Observer& next_;
  std::vector<std::string>& notices_;
};

}  // namespace kettle
