#include "driver/report/pages/league_runs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace kettle {
namespace {

/// For each run, the league that it is shown in.
std::vector<League> leagues_for(const std::vector<PastRun>& runs) {
  // By board and device. A run that ended before it had a device goes by its board alone.
  std::map<std::pair<std::string, std::string>, League> current;
  const auto follow = [&](const PastRun& run) {
    if (!run.score) return;
    current[{run.league.board, run.league.device_kind}] = run.league;
    current[{run.league.board, ""}] = run.league;
  };
  std::ranges::for_each(runs, follow);  // Leaves the oldest, for the runs before it.

  std::vector<League> leagues(runs.size());
  for (std::size_t i = runs.size(); i-- > 0;) {
    follow(runs[i]);
    const League& own = runs[i].league;
    const auto found = current.find({own.board, own.device_kind});
    leagues[i] = found == current.end() ? own : found->second;
  }
  return leagues;
}

void mark_records(std::vector<LeagueRun>& runs) {
  double best = HUGE_VAL;
  for (LeagueRun& run : runs) {
    if (!run.may_be_best || !run.score || run.score->value >= best) continue;
    run.is_record = true;
    best = run.score->value;
  }
}

void drop_before(std::int64_t oldest_id, std::vector<LeagueRun>& runs) {
  std::int64_t best_before = 0;
  for (const LeagueRun& run : runs) {
    if (run.is_record && run.id < oldest_id) best_before = run.id;
  }
  std::erase_if(runs,
                [&](const LeagueRun& run) { return run.id < oldest_id && run.id != best_before; });
}

}  // namespace

const LeagueRun* LeagueRuns::best() const {
  for (const LeagueRun& run : std::views::reverse(runs)) {
    if (run.is_record) return &run;
  }
  return nullptr;
}

std::pair<const LeagueRun*, const LeagueRun*> LeagueRuns::first_diff() const {
  const LeagueRun* latest = &runs.back();
  if (best() && best() != latest) return {best(), latest};
  return {runs.size() > 1 ? latest - 1 : latest, latest};
}

std::vector<LeagueRuns> group_by_league(const std::vector<PastRun>& runs,
                                        const std::set<std::int64_t>& may_be_best,
                                        std::int64_t limit) {
  if (runs.empty()) return {};
  const std::int64_t oldest_id = runs.at(std::min<std::int64_t>(limit, std::ssize(runs)) - 1).id;
  const std::vector<League> leagues = leagues_for(runs);
  std::vector<LeagueRuns> groups;
  std::map<League, std::size_t> places;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].id < oldest_id && !places.contains(leagues[i])) continue;
    const auto [place, is_new] = places.try_emplace(leagues[i], groups.size());
    if (is_new) groups.push_back({leagues[i]});
    LeagueRun run = {runs[i], may_be_best.contains(runs[i].id)};
    if (run.score && !is_drawable(*run.score)) run.score.reset();
    groups[place->second].runs.push_back(std::move(run));
  }
  for (LeagueRuns& group : groups) {
    std::ranges::reverse(group.runs);
    mark_records(group.runs);
    drop_before(oldest_id, group.runs);
  }
  return groups;
}

}  // namespace kettle
