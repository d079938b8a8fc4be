#include "result/ratio.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "result/statistics.h"

namespace kettle {
namespace {

/// A card whose speed wanders, on which some turns are disturbed and each process has its own bias.
struct World {
  double noise = 0.005;
  /// On each case by itself, and on all alike.
  double process_spread = 0.002;
  double shared_spread = 0;
  std::size_t generations = 3;
  /// For each case.
  std::vector<double> ratios = {1};
};

struct Tally {
  int missed_by_an_interval = 0;
  /// By the geomean, or on any case.
  int called_different = 0;
  int left_unclear = 0;
  int first_case_called_slower = 0;
};

constexpr int trials = 300;
constexpr std::size_t twins = 5;
constexpr std::size_t rounds = 20;
constexpr double threshold = 0.005;

class Simulation {
 public:
  explicit Simulation(World world) : world_(std::move(world)) {}

  /// Looks after each generation, and stops once the geomean is decided.
  void compare(Tally& tally) {
    files_.fill(std::vector<CaseTurns>(world_.ratios.size()));
    drift_ = 0;
    Ratios ratios;
    bool has_missed = false;
    for (std::size_t look = 1; look <= world_.generations; ++look) {
      add_generation(look);
      ratios =
          estimate_ratios(files_[1], files_[0], {look, look > 1 && look == world_.generations});
      has_missed |= misses(ratios.geomean, geometric_mean(world_.ratios));
      has_missed |= !std::ranges::equal(ratios.cases, world_.ratios, std::not_fn(misses));
      if (judge(ratios.geomean, threshold) != Speed::Unclear) break;
    }
    tally.missed_by_an_interval += static_cast<int>(has_missed);
    tally.called_different +=
        static_cast<int>(differs(ratios.geomean) || std::ranges::any_of(ratios.cases, differs));
    tally.left_unclear += static_cast<int>(judge(ratios.geomean, threshold) == Speed::Unclear);
    tally.first_case_called_slower +=
        static_cast<int>(judge(ratios.cases[0], threshold) == Speed::Slower);
  }

 private:
  static bool misses(const Ratio& ratio, double truth) {
    return ratio.low > truth || ratio.high < truth;
  }

  static bool differs(const Ratio& ratio) {
    return judge(ratio, threshold) == Speed::Faster || judge(ratio, threshold) == Speed::Slower;
  }

  double draw(double deviation) { return deviation * normal_(random_); }

  void add_generation(std::size_t generation) {
    std::array<double, 2 * twins> shared = {};
    for (double& bias : shared) bias = draw(world_.shared_spread);
    for (std::size_t i = 0; i < world_.ratios.size(); ++i) {
      std::vector<std::pair<std::vector<double>*, double>> order;
      for (std::size_t process = 0; process < shared.size(); ++process) {
        Turns& turns = files_[process / twins][i].try_emplace(generation, twins).first->second;
        const double truth = process < twins ? 0 : std::log(world_.ratios[i]);
        order.emplace_back(&turns[process % twins],
                           truth + shared[process] + draw(world_.process_spread));
      }
      for (std::size_t round = 0; round < rounds; ++round) {
        std::ranges::shuffle(order, random_);
        for (const auto& [times, level] : order) {
          drift_ += 0.0002 + draw(0.001);
          const double outlier = random_() % 100 == 0 ? 0.5 : 0;
          times->push_back(std::exp(level + drift_ + outlier + draw(world_.noise)));
        }
      }
    }
  }

  World world_;
  std::array<std::vector<CaseTurns>, 2> files_;
  std::mt19937 random_{11};  // NOLINT(bugprone-random-generator-seed): so that it repeats.
  std::normal_distribution<double> normal_;
  double drift_ = 0;
};

Tally simulate(const World& world) {
  Simulation simulation(world);
  Tally tally;
  for (int trial = 0; trial < trials; ++trial) simulation.compare(tally);
  return tally;
}

TEST(Ratio, StudentsTMatchesItsTables) {
  EXPECT_NEAR(student_t(0.05, 1), 12.706, 1e-3);
  EXPECT_NEAR(student_t(0.05, 4), 2.776, 1e-3);
  EXPECT_NEAR(student_t(0.01, 9), 3.250, 1e-3);
  EXPECT_NEAR(student_t(0.001, 30), 3.646, 1e-3);
}

TEST(Ratio, IntervalsHoldAtEveryLookAndForEveryCaseAtOnce) {
  const std::vector<double> four(4, 1.0);
  EXPECT_LE(simulate({.process_spread = 0, .ratios = four}).missed_by_an_interval, trials / 20);
  EXPECT_LE(simulate({.noise = 0.001, .process_spread = 0.02}).missed_by_an_interval, trials / 20);
  EXPECT_LE(simulate({.shared_spread = 0.02, .ratios = four}).missed_by_an_interval, trials / 20);
}

TEST(Ratio, EqualFilesAreRarelyToldApartEvenWhenTheirProcessesDiffer) {
  EXPECT_LE(simulate({.noise = 0.05}).called_different, trials / 20);
  EXPECT_LE(simulate({.process_spread = 0.01, .ratios = {1, 1, 1}}).called_different, trials / 20);
}

TEST(Ratio, MoreGenerationsDecideWhatOneCannot) {
  EXPECT_GE(simulate({.generations = 1}).left_unclear, trials * 40 / 100);
  EXPECT_LE(simulate({.generations = 3}).left_unclear, trials * 15 / 100);
}

TEST(Ratio, SmallSlowdownsAreFoundThroughDriftAndOutliers) {
  EXPECT_GE(simulate({.ratios = {1.01}}).first_case_called_slower, trials * 95 / 100);
  EXPECT_GE(simulate({.ratios = {1.02, 1, 1, 1, 1}}).first_case_called_slower, trials * 95 / 100);
}

TEST(Ratio, TheLastLookSpendsWhatIsLeftOnTheGeomean) {
  const CaseTurns turns = {{0, {{100, 100}, {101, 101}, {102, 102}}}};
  const std::array cases = {turns, turns};
  const auto margin = [](const Ratio& ratio) { return std::log(ratio.high) / ratio.error; };
  const Ratios last = estimate_ratios(cases, cases, {.number = 2, .is_last = true});
  EXPECT_NEAR(margin(last.geomean), student_t(0.05 / 2 / 2, 4), 1e-6);
  EXPECT_NEAR(margin(last.cases[0]), student_t(0.05 / 6 / 4, 4), 1e-6);
  EXPECT_NEAR(margin(estimate_ratios(cases, cases, {.number = 2}).geomean),
              student_t(0.05 / 6 / 2, 4), 1e-6);
}

TEST(Ratio, RoundsStopOnceTheProcessesDifferByMoreThanTheirNoise) {
  const std::vector<double> noisy = {100, 104, 96, 100};
  const std::vector<double> steady = {100, 100, 100, 100};
  const std::vector<double> slow = {130, 130, 130, 130};
  EXPECT_FALSE(has_enough_rounds({noisy, steady}, {steady, steady}, threshold));
  EXPECT_TRUE(has_enough_rounds({noisy, slow}, {steady, steady}, threshold));
}

TEST(Ratio, AQuotientCarriesTheDoubtOfBoth) {
  const Ratio ratio = quotient({3, 2, 4}, {2, 1, 8});
  EXPECT_EQ(std::tuple(ratio.value, ratio.low, ratio.high), std::tuple(1.5, 0.25, 4.0));
}

TEST(Ratio, ASureButTinyDifferenceIsTheSame) {
  EXPECT_EQ(judge({1.002, 1.001, 1.003}, 0.005), Speed::Same);
  EXPECT_EQ(judge({1.004, 1.001, 1.007}, 0.005), Speed::Unclear);
  EXPECT_EQ(judge({0.99, 0.97, 1.01}, 0.005), Speed::Unclear);
  EXPECT_EQ(judge({0.99, 0.985, 0.999}, 0.005), Speed::Faster);
}

}  // namespace
}  // namespace kettle
