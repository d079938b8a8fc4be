#include <algorithm>

#include "driver/workers/supervise.h"

namespace kettle {
namespace {

bool is_on_case(const Finding& finding, const std::string& line) {
  return finding.case_line == line || std::ranges::count(finding.other_cases, line) > 0;
}

/// One fault can suggest another fix on each case, so only the same case can show a second cause.
Findings merged_by_cause(std::vector<record::Found> found) {
  std::ranges::stable_sort(found, {}, &record::Found::bytes);
  Findings merged;
  for (const record::Found& next : found) {
    const Finding& finding = next.finding;
    const auto first = std::ranges::find_if(merged, [&](const Finding& other) {
      return other.code == finding.code && other.severity == finding.severity &&
             (have_same_cause(other, finding) || !is_on_case(other, finding.case_line));
    });
    if (first == merged.end()) {
      merged.push_back(finding);
    } else if (!is_on_case(*first, finding.case_line)) {
      first->other_cases.push_back(finding.case_line);
    }
  }
  return merged;
}

class ProbeLog {
 public:
  explicit ProbeLog(Observer& observer) : observer_(observer) {}

  bool add(const Record& record) {
    return std::visit([this](const auto& fields) { return on(fields); }, record);
  }

  ProbeResults finish(const JobEnd& end, double timeout_seconds) {
    const Outcome outcome =
        end.outcome("while " + (activity_.empty() ? "probing" : activity_), timeout_seconds);
    if (outcome.code == ExitCode::Interrupted) throw UserError(outcome.code, "{}", outcome.message);
    if (end.done && !outcome.passed()) probed_.raised = outcome;
    if (!outcome.passed()) {
      // A hang proves only what is suspected to be an error.
      const bool is_limit =
          outcome.code == ExitCode::NotRun ||
          (outcome.code == ExitCode::Timeout && suspect_ && !suspect_->is_error());
      if (suspect_ && !is_limit) found_.push_back({*suspect_, INT64_MAX});
      probed_.unchecked.push_back("the probes that were left " + outcome.message);
    }
    probed_.findings = merged_by_cause(std::move(found_));
    return std::move(probed_);
  }

 private:
  template <typename OutOfPlace>
  static bool on(const OutOfPlace& /*record*/) {
    return false;
  }

  static bool on(const record::Done& /*done*/) { return true; }

  bool on(const record::Activity& activity) {
    activity_ = activity.text;
    observer_.on_status(activity_);
    return true;
  }

  bool on(const record::Compiling& compiling) {
    observer_.on_status(compiling.text.empty() ? activity_ : compiling.text);
    return true;
  }

  bool on(const record::Found& found) {
    if (found.if_passes_alone.empty()) {
      found_.push_back(found);
    } else if (!probed_.doubted) {
      probed_.doubted = found;
    }
    return true;
  }

  bool on(const record::Suspect& suspect) {
    suspect_ = suspect.finding;
    return true;
  }

  bool on(const record::Unchecked& unchecked) {
    probed_.unchecked.push_back(unchecked.text);
    return true;
  }

  bool on(const record::Measured& measured) {
    probed_.breakdown = measured.breakdown;
    return true;
  }

  bool on(const record::Traced& traced) {
    probed_.traced.push_back(traced.costs);
    return true;
  }

  bool on(const record::SeedsTried& tried) {
    probed_.seeds.push_back(tried.tally);
    return tried.tally.tried > 0;
  }

  bool on(const record::DryRan& ran) {
    probed_.tally = ran.tally;
    return true;
  }

  Observer& observer_;
  ProbeResults probed_;
  std::vector<record::Found> found_;
  std::optional<Finding> suspect_;
  std::string activity_;
};

}  // namespace

Supervised<ProbeResults> supervise_probes(Child& worker, const WaitLimits& limits,
                                          Observer& observer) {
  ProbeLog log(observer);
  const JobEnd end =
      follow(worker, limits, observer, [&](const Record& record) { return log.add(record); });
  return {log.finish(end, limits.timeout_seconds), end.needs_cold_start, end.files_read};
}

}  // namespace kettle
