#include "driver/tune/sweep_team.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "driver/tune/status_only.h"

namespace kettle {
namespace {

class NoPoints final : public PointKeeper {
 public:
  void add(const Point& /*point*/, const FileDigests& /*inputs*/) override {}
  void add_finals(const std::vector<Point>& /*finalists*/) override {}
  void add_case_finals(const CaseFinals& /*finals*/) override {}
};

}  // namespace

SweepTeam::SweepTeam(const std::vector<std::shared_ptr<SweepMachine>>& machines, Request request,
                     Observer& observer)
    : request_(std::move(request)), observer_(observer) {
  for (const auto& machine : machines) members_.push_back({machine});
  NoPoints none;
  StatusOnly quiet(observer);
  take_together(std::vector<SweepStep>(size()), none, quiet);
  for (const Member& member : members_) {
    if (member.description.is_interpreted == description().is_interpreted) continue;
    throw UserError(ExitCode::Usage, "only one of {} and {} has a GPU for Triton's kernels",
                    description().machine, member.description.machine);
  }
}

std::string SweepTeam::devices() const {
  std::set<std::string> kinds;
  for (const Member& member : members_) {
    const System& system = member.description.system;
    kinds.insert(system.gpu.empty() ? system.cpu : system.gpu);
  }
  return fmt::format("{}", fmt::join(kinds, ", "));
}

void SweepTeam::screen(const std::vector<Parameters>& points, PointKeeper& keeper,
                       const std::function<void()>& on_wait) {
  std::vector<SweepStep> steps(std::min(size(), points.size()), {SweepStep::Kind::Screen});
  for (std::size_t i = 0; i < points.size(); ++i)
    steps[i % steps.size()].points.push_back(points[i]);
  take_together(steps, keeper, observer_, on_wait);
}

void SweepTeam::take(const SweepStep& step, PointKeeper& keeper) {
  take_together({step}, keeper, observer_);
}

void SweepTeam::take_together(const std::vector<SweepStep>& steps, PointKeeper& keeper,
                              Observer& told, const std::function<void()>& on_wait) {
  std::vector<std::optional<Result>> results(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) members_[i].machine->begin(request_, steps[i]);
  while (!std::ranges::all_of(results, &std::optional<Result>::has_value)) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (!results[i]) results[i] = members_[i].machine->advance(told, keeper);
    }
    if (on_wait) on_wait();
  }
  for (std::size_t i = steps.size(); i-- > 0;) {
    const Result result = std::move(results[i]).value_or(Result());
    const Outcome& outcome = result.outcome;
    if (outcome.passed()) {
      if (steps[i].kind == SweepStep::Kind::Describe) members_[i].description = result;
      continue;
    }
    if (outcome.code != ExitCode::NotRun || size() == 1)
      throw UserError(outcome.code, "{}", outcome.message);
    observer_.on_notice(fmt::format("going on without {}: {}", result.machine, outcome.message));
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace kettle
