#pragma once

#include "result/observer.h"

namespace kettle {

/// Shows what goes on, and nothing of a run that is not the command's own.
class StatusOnly final : public Observer {
 public:
  explicit StatusOnly(Observer& next) : next_(next) {}

  void on_status(const std::string& text) override { next_.on_status(text); }
  void on_start(const Result& /*result*/) override {}
  void on_secret_run(std::int64_t /*seed*/) override {}
  void on_notice(const std::string& /*text*/) override {}
  void on_case(Phase /*phase*/, const CaseResult& /*result*/) override {}
  void on_explaining(const Outcome& /*outcome*/) override {}
  void on_points(std::size_t /*done*/, std::size_t /*total*/) override {}

 private:
  Observer& next_;
};

}  // namespace kettle
