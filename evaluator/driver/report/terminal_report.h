#pragma once

#include <optional>

#include "driver/report/console.h"
#include "result/observer.h"

namespace kettle {

/// Prints each case as it ends, and then the verdict.
class TerminalReport final : public Observer {
 public:
  /// Results go to `out`; notices, errors and progress to `messages`.
  TerminalReport(Console& out, Console& messages) : out_(out), messages_(messages) {}

  void on_start(const Result& result) override;
  void on_secret_run(std::int64_t seed) override;
  void on_notice(const std::string& text) override;
  void on_status(const std::string& text) override { messages_.show_status(text); }
  void on_case(Phase phase, const CaseResult& result) override;
  void on_explaining(const Outcome& outcome) override;
  void on_points(std::size_t done, std::size_t total) override;

  void print_verdict(const Result& result);

  /// How a result differs from the one before it, for `--watch`.
  void print_change(const Result& before, const Result& now);

 private:
  void print(std::string_view line = {});
  void print_block(std::string_view title, std::string_view text);
  void print_program_output(const Result& result);
  std::string score_text(const Result& result) const;

  Console& out_;
  Console& messages_;
  std::optional<Phase> phase_shown_;
  /// Follows each phase's name.
  std::string run_label_;
  bool times_a_test_case_ = false;
  std::size_t points_shown_ = 0;
};

}  // namespace kettle
