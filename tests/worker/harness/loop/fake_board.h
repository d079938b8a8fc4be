#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "worker/harness/loop/loop.h"

namespace kettle {

/// A task, a submission, a device and a clock in one, which writes down what the loop asks of it.
///
/// An input is known by its seed, and a copy of one has a prime: `call5'` is a call on a copy of
/// the input of seed 5. tools/benchmarks/schedules.py has upstream's scripts write the same words.
class FakeBoard final : public Workload, public Graphs, public Timer {
 public:
  std::string steps;
  std::vector<record::CaseEnded> ended;

  /// Each call takes the next of these nanoseconds, in a ring.
  std::vector<double> call_ns = {1000};
  double check_seconds = 0;
  /// The submission is wrong for this seed, once it has been called this often.
  std::int64_t failing_seed = -1;
  std::size_t right_calls = 0;

  void run(Dialect dialect, Phase phase, std::vector<std::string> cases,
           std::optional<std::int64_t> secret_seed = {}) {
    const Job job =
        decode_job(encode(Job{phase, std::move(cases), secret_seed, std::move(dialect)}));
    clones_ = job.dialect.clone.depth != Cloning::Depth::None;
    run_phase(job, *this, *this, [&](const Record& record) {
      if (const auto* last = std::get_if<record::CaseEnded>(&record)) ended.push_back(*last);
      if (std::holds_alternative<record::CaseStarted>(record)) note("|");
    });
  }

  void load_submission() override {}
  void generate(std::span<const Arguments> batch) override {
    seeds_.clear();
    for (const Arguments& arguments : batch) {
      seeds_.push_back(find_integer(arguments, "seed").value_or(0));
      note(fmt::format("generate{}", seeds_.back()));
    }
    checker_has_copy_ = false;
  }
  void copy_for_checker(std::span<const std::string> parts) override {
    checker_has_copy_ = clones_ || !parts.empty();
  }
  void call() override { call_each(/*on_copies=*/false); }
  void call_on_clones() override { call_each(clones_); }
  Footprint footprint() override { return {}; }
  void drop_outputs() override {}
  void drop_checkers_copy() override {}
  void drop_everything() override {}
  void run_tasks_flush() override { flush(); }
  void disable_autograd() override {}

  Graphs& graphs() override { return *this; }
  Work capture(const Work& work) override {
    note("capture");
    const double before = now_ns_;
    work();
    note("end");
    const double duration = std::exchange(now_ns_, before) - before;
    return [this, duration] {
      note("replay");
      now_ns_ += duration;
    };
  }
  Work capture_call() override {
    return capture([this] { call_on_clones(); });
  }
  void refill(const Arguments& arguments) override {
    generate({&arguments, 1});
    copy_for_checker({});
  }
  void on_side_queue(const Work& work) override { work(); }
  void flush() override {
    note("flush");
    now_ns_ += flush_ns;
  }

  void synchronize() override { note("sync"); }
  void make_events() override { note("events"); }
  void queue_flush(std::int64_t bytes) override {
    if (bytes > 0) flush();
  }
  void start() override {
    note("start");
    start_ns_ = now_ns_;
  }
  double stop() override {
    note("stop sync");
    return now_ns_ - start_ns_;
  }
  double wall_seconds() override { return now_ns_ / 1e9; }
  void rest(double seconds) override { note(fmt::format("rest{:g}", seconds)); }

 private:
  static constexpr double flush_ns = 100'003;

  void note(const std::string& step) { steps += step + ' '; }

  void call_each(bool on_copies) {
    for (const std::int64_t seed : seeds_) {
      note(fmt::format("call{}{}", seed, on_copies ? "'" : ""));
      now_ns_ += call_ns[calls_++ % call_ns.size()];
    }
  }

  Verdict run_checker(std::size_t index, CheckMethod /*method*/) override {
    note(fmt::format("check{}{}", seeds_.at(index), checker_has_copy_ ? "'" : ""));
    now_ns_ += check_seconds * 1e9;
    return {seeds_[index] == failing_seed && calls_ > right_calls ? "wrong" : ""};
  }

  std::vector<std::int64_t> seeds_;
  bool clones_ = false;
  bool checker_has_copy_ = false;
  std::size_t calls_ = 0;
  double now_ns_ = 0;
  double start_ns_ = 0;
};

}  // namespace kettle
