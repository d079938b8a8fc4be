#include "driver/tune/sweep.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "driver/build/local_files.h"
#include "driver/evaluate/submission_run.h"
#include "driver/machine/installation.h"
#include "driver/machine/system.h"
#include "driver/plan/python_scripts.h"
#include "driver/plan/target.h"
#include "driver/tune/dispatch_table.h"
#include "driver/tune/journal_folder.h"
#include "driver/tune/parameters.h"
#include "driver/tune/ranking.h"
#include "driver/tune/screening.h"
#include "driver/tune/slurm.h"
#include "driver/tune/sweep_team.h"
#include "process/interrupt.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t points_per_task = 8;
constexpr int slurm_attempts = 3;

/// All that a point's time depends on, besides its parameters.
/// Journals store it: a change here must leave the subjects of released journals as they are.
std::string subject_of(const Plan& plan, const std::string& place) {
  Fingerprint subject;
  subject.add(plan.source.text).add(plan.board.name).add(place);
  subject.add(plan.board.dialect.value_or(Dialect{}).name).add(name_of(plan.board.ranking()));
  if (plan.source.is_compiled()) {
    for (const LocalFile& file : find_local_files(plan.source).files) subject.add(file.text);
  }
  if (plan.board.has_python_task()) subject.add(upstream_digest(plan.board.spec));
  const Phase timed = plan.request.phases.back();
  for (const Phase phase : {Phase::Test, timed}) {
    for (const std::string& line : plan.cases(phase)) subject.add(line);
  }
  if (timed != Phase::Benchmark) subject.add(name_of(timed));
  return subject.add(plan.seed() ? std::to_string(*plan.seed()) : "").hex();
}

/// This machine need not have the GPU that runs it, so no device is chosen.
Plan plan_for_elsewhere(const Request& request, Source source) {
  Plan plan = {.request = request, .source = std::move(source), .is_remote = true};
  plan.board = choose_board(request, plan.source, open_catalog(request.problems));
  plan.target = choose_target(request, plan.source.directives, plan.board, nullptr);
  plan.is_official = !plan.board.runs_natively();
  return plan;
}

Plan plan_for_sweep(const Request& request, const SweepOptions& options) {
  Source source = options.snapshot.empty()
                      ? read_source(request.file)
                      : parse_source(request.file, read_submission(options.snapshot));
  const bool is_elsewhere =
      (options.uses_slurm && options.shard.empty()) || !options.machines.empty();
  return (is_elsewhere ? plan_for_elsewhere : make_plan)(request, std::move(source));
}

class Sweeper {
 public:
  Sweeper(const Request& request, const SweepOptions& options, Observer& observer, Result& result,
          Swept& swept)
      : options_(options),
        observer_(observer),
        swept_(swept),
        result_(result),
        axes_(parse_axes(options.parameters)),
        grid_(grid_of(axes_)),
        plan_(plan_for_sweep(request, options)),
        team_(gather_team()),
        place_(choose_place()),
        journal_(open_journal()) {}

  void run() {
    if (!options_.shard.empty()) return run_shard();
    announce_run();
    Sweep& sweep = result_.sweep.emplace(Sweep{.axes = axes_, .journal = journal_.path()});
    if (const auto changed = journal_.set_aside_what_is_stale()) {
      observer_.on_notice(
          fmt::format("starting afresh: {} has changed since the journal's points ran.", *changed));
    }
    if (!std::ranges::all_of(std::views::values(journal_.points()),
                             std::bind_front(&Sweeper::can_reuse, this))) {
      observer_.on_notice("starting afresh: the journal's points were timed in another way.");
      journal_.start_afresh("the way of timing");
    }
    if (const std::size_t done = grid_.size() - count_left(); done > 0) {
      observer_.on_notice(
          fmt::format("resuming: {} of {} points are in {}. Delete it to start afresh.", done,
                      grid_.size(), journal_.path().string()));
    }
    catch_into(result_, [&] {
      if (team_) return run_on_machines(*team_);
      options_.uses_slurm ? run_on_slurm() : run_here();
    });
    journal_.refresh();
    result_.add_inputs(journal_.inputs());
    sweep.points = rank_points(grid_, journal_);
    if (result_.outcome.passed()) judge(sweep.points.front());
    if (result_.outcome.passed() && options_.is_per_case) name_winners(sweep);
  }

 private:
  std::optional<SweepTeam> gather_team() {
    require_native(plan_, "sweep");
    require_settable(plan_.source, axes_);
    if (options_.machines.empty()) return std::nullopt;
    Request request = plan_.request;
    request.bytes = *plan_.source.bytes;
    result_.machine = request.machine;
    SweepTeam team(options_.machines, std::move(request), observer_);
    plan_.is_interpreted = team.description().is_interpreted;
    return team;
  }

  void announce_run() {
    if (!team_) return announce(plan_, result_, observer_);
    std::vector<std::string> notices = std::move(result_.notices);
    result_ = team_->description();
    std::swap(notices, result_.notices);
    observer_.on_start(result_);
    for (const std::string& notice : notices) observer_.on_notice(notice);
  }

  bool can_reuse(const Point& point) const {
    return !point.is_timed() ||
           (!plan_.is_interpreted && (!options_.is_per_case || !point.cases_ns.empty()));
  }

  void judge(const Point& best) {
    if (!best.outcome.passed()) {
      const bool is_machines = best.outcome.code == ExitCode::Usage;
      result_.outcome = {best.outcome.code, is_machines ? best.outcome.message : "no point passed"};
      return;
    }
    swept_.has_win = best.speed == Speed::Faster ||
                     (best.is_timed() && best.baseline_ns == 0 && !has_baseline(journal_));
    swept_.best_source =
        *(swept_.has_win ? with_parameters(plan_.source, best.parameters) : plan_.source).bytes;
  }

  std::string choose_place() const {
    if (!options_.shard.empty()) return options_.place;
    if (team_) return team_->devices();
    if (options_.uses_slurm) return "Slurm " + shell_line(options_.sbatch_options);
    return plan_.gpu ? plan_.gpu->name : cpu_model();
  }

  /// Only once the request is known to be good, so that a mistake leaves no file behind.
  Journal open_journal() {
    const std::string subject = subject_of(plan_, place_);
    if (!options_.journal.empty()) return {fs::absolute(options_.journal), subject};
    journal_folder_.emplace(usable_cache_folder("sweeps"), subject, BuildCache::standard().limit());
    return {journal_folder_->journal(), subject};
  }

  std::vector<Parameters> left_of(std::vector<Parameters> points) const {
    std::erase_if(points,
                  [&](const Parameters& point) { return journal_.points().contains(point); });
    return points;
  }

  std::size_t count_left() const { return left_of(grid_).size(); }

  void show_progress() {
    journal_.refresh();
    observer_.on_points(grid_.size() - count_left(), grid_.size());
  }

  bool needs_finals() const {
    const std::vector<Parameters> finalists = choose_finalists(grid_, journal_);
    return !finalists.empty() && !has_finals(journal_, finalists);
  }

  /// For each case, with `--per-case` and a best single point.
  std::vector<CaseFinals> case_entrants() const {
    const Point best = rank_points(grid_, journal_).front();
    std::vector<CaseFinals> entrants;
    if (!options_.is_per_case || !best.is_timed()) return entrants;
    for (const std::string& line : plan_.cases(plan_.request.phases.back())) {
      std::vector<Parameters> points = {best.parameters};
      // With one case, the finals were that case's.
      if (best.cases_ns.size() > 1) {
        append(points, choose_challengers(grid_, journal_, best.parameters, entrants.size()));
      }
      entrants.push_back({line, std::move(points)});
    }
    return entrants;
  }

  bool is_settled(const CaseFinals& entrants) const {
    return entrants.points.size() == 1 || journal_.find(entrants);
  }

  /// Nothing once all the finals have been held.
  std::optional<SweepStep> next_finals() const {
    if (needs_finals()) {
      return SweepStep{.kind = SweepStep::Kind::Finals,
                       .points = choose_finalists(grid_, journal_),
                       .had_baseline = has_baseline(journal_)};
    }
    for (const CaseFinals& entrants : case_entrants()) {
      if (!is_settled(entrants))
        return SweepStep{SweepStep::Kind::CaseFinals, entrants.points, entrants.case_line};
    }
    return std::nullopt;
  }

  void finish() {
    while (const auto step = next_finals())
      team_ ? team_->take(*step, journal_) : take_step(plan_, *step, journal_, observer_);
  }

  /// Their times are on the scale of the best single point's in the finals.
  void name_winners(Sweep& sweep) const {
    std::vector<double> times;
    for (const CaseFinals& entrants : case_entrants()) {
      const CaseFinals finals = journal_.find(entrants).value_or(entrants);
      times.push_back(sweep.points.front().cases_ns.at(times.size()) * finals.ratio);
      sweep.winners.push_back(
          {finals.case_line, finals.points[finals.winner], times.back(), finals.ratio});
    }
    if (times.empty()) return;
    sweep.winners_score_ns = combine(plan_.board.ranking(), times);
    sweep.dispatch_table = dispatch_table(plan_.source, plan_.board.case_rules(), sweep);
  }

  /// `folder` must be one that the shard can see.
  std::vector<std::string> shard_command(const std::string& shard, const fs::path& folder) const {
    const fs::path snapshot = folder / ("source-" + digest(*plan_.source.bytes));
    replace_file(snapshot, *plan_.source.bytes);
    std::vector<std::string> command = options_.command_line;
    command.front() = fs::read_symlink("/proc/self/exe");
    append(command, {"--journal", journal_.path(), "--shard", shard, "--place", place_,
                     "--snapshot", snapshot});
    return command;
  }

  void run_shard() {
    if (options_.shard == "finals") return finish();
    const std::string shard = replace_all(options_.shard, "task",
                                          environment_variable("SLURM_ARRAY_TASK_ID").value_or(""));
    const auto parts = split(shard, '/');
    const std::int64_t first = parse_integer(parts.front()).value_or(-1);
    const std::int64_t step = parse_integer(parts.back()).value_or(0);
    if (first < 0 || first >= step) throw UserError(ExitCode::Usage, "--shard must be I/N");
    std::vector<Parameters> share;
    for (std::size_t i = first; i < grid_.size(); i += step) share.push_back(grid_[i]);
    screen(plan_, left_of(share), share.size(), journal_, observer_);
  }

  void run_here() {
    const std::string& device = plan_.request.device;
    if (plan_.gpu && plan_.survey.gpus.size() > 1 && (device.empty() || device == "cuda")) {
      screen_on_every_gpu();
    }
    // All of it, or what another GPU failed to do.
    screen(plan_, left_of(grid_), grid_.size(), journal_, observer_);
    finish();
  }

  void run_on_machines(SweepTeam& team) {
    const auto screen_all = [&] {
      std::size_t shown = journal_.points().size();
      while (count_left() > 0) {
        team.screen(left_of(grid_), journal_, [&] {
          if (journal_.points().size() != shown) show_progress();
          shown = journal_.points().size();
        });
      }
    };
    screen_all();
    if (mixes_raw_times(journal_)) {
      observer_.on_notice(fmt::format(
          "with no baseline, the machines' times cannot be compared: {} now runs every point.",
          team.description().machine));
      journal_.start_afresh("the machines");
      team.keep_only_the_first();
      screen_all();
    }
    finish();
    result_.machine = team.description().machine;
    result_.device = team.description().device;
    result_.system = team.description().system;
  }

  void screen_on_every_gpu() {
    const std::size_t count = std::min(plan_.survey.gpus.size(), count_left());
    const TemporaryFolder scratch;
    std::vector<std::unique_ptr<Child>> shards;
    for (std::size_t i = 0; i < count; ++i) {
      Command command = {.arguments =
                             shard_command(fmt::format("{}/{}", i, count), scratch.path())};
      append(command.arguments, {"--device", fmt::format("cuda:{}", i)});
      shards.push_back(Child::spawn(command));
    }
    while (!std::ranges::all_of(shards, &Child::has_ended)) {
      stop_if_interrupted();
      for (const auto& shard : shards) shard->read_line(Deadline(0.05));  // Drains what it prints.
      show_progress();
    }
  }

  void run_on_slurm() {
    const fs::path shared = folder_beside(journal_.path());
    const Slurm slurm(options_.sbatch_options, shared);
    const std::size_t max_tasks = slurm.max_array_size();
    // A killed sweep leaves its job running, and that job's points must not be run twice.
    if (!journal_.job().empty()) Slurm::wait(journal_.job(), [&] { show_progress(); });

    const auto run_until = [&](const auto& is_done, const auto& submit) {
      for (int attempt = 0; attempt < slurm_attempts && !is_done(); ++attempt) {
        if (attempt > 0)
          observer_.on_notice(
              fmt::format("Slurm job {} lost some work: trying again.", journal_.job()));
        journal_.add_job(submit());
        Slurm::wait(journal_.job(), [&] { show_progress(); });
      }
      if (is_done()) return;
      throw UserError(ExitCode::Error, "Slurm's tasks failed {} times. The last said: {}",
                      slurm_attempts, slurm.last_words(journal_.job()));
    };
    run_until([&] { return count_left() == 0; },
              [&] {
                const std::size_t tasks =
                    std::min((count_left() + points_per_task - 1) / points_per_task, max_tasks);
                return slurm.submit(tasks, shard_command(fmt::format("task/{}", tasks), shared));
              });
    run_until([&] { return !next_finals(); },
              [&] { return slurm.submit(1, shard_command("finals", shared)); });
  }

  const SweepOptions& options_;
  Observer& observer_;
  Swept& swept_;
  Result& result_;
  Axes axes_;
  std::vector<Parameters> grid_;
  Plan plan_;
  std::optional<SweepTeam> team_;
  std::string place_;
  std::optional<JournalFolder> journal_folder_;
  Journal journal_;
};

}  // namespace

Swept sweep(const Request& request, const SweepOptions& options, Observer& observer) {
  Swept swept;
  // Warm workers must not outlive a Slurm task, nor be shared with one that may end first.
  std::optional<TemporaryFolder> own_runtime;
  if (options.uses_slurm && !options.shard.empty()) {
    setenv("KETTLE_RUNTIME_DIR", own_runtime.emplace().path().c_str(), 1);
  }
  swept.result = run_command("sweep", request.file, observer, [&](Observer& told, Result& result) {
    Sweeper(request, options, told, result, swept).run();
  });
  if (own_runtime) stop_servers();
  return swept;
}

}  // namespace kettle
