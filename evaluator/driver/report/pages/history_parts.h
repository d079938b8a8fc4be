#pragma once

#include <string>
#include <vector>

#include "driver/report/pages/league_runs.h"
#include "driver/report/pages/source_store.h"

// The parts of one league's section.

namespace kettle {

/// Score against time, with its legend. Empty if no run has a score.
std::string score_chart(const LeagueRuns& league);

/// A small chart for each of these timed cases, where there are several.
std::string case_charts(const History& history, const LeagueRuns& league,
                        const std::vector<std::string>& cases);

/// Newest first. diff_picker.js takes its runs, their files and their notes from these rows.
std::string runs_table(const LeagueRuns& league, const SourceStore& sources);

/// The `first_diff`, which needs no script, under the picker that diff_picker.js fills in.
std::string source_diff(const History& history, const LeagueRuns& league);

}  // namespace kettle
