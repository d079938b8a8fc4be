#include "result/ratio.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

namespace kettle {
namespace {

/// A card whose speed wanders, on which some turns are disturbed and each process has its own bias.
struct World {
  double noise = 0.005;
  double process_spread = 0.001;
  std::size_t variants = 1;
  double ratio = 1;
  double threshold = 0.005;
};

struct Tally {
  int called_different = 0;
  int called_slower = 0;
  int called_same = 0;
  int missed_by_an_interval = 0;
};

constexpr int trials = 300;
constexpr std::size_t most_rounds = 140;

void add_round(std::vector<Turns>& files, const std::vector<Turns>& means, double noise,
               double& drift, std::mt19937& random) {
  std::normal_distribution<double> normal;
  std::vector<std::pair<std::size_t, std::size_t>> order;
  order.reserve(3 * files.size());
  for (std::size_t i = 0; i < 3 * files.size(); ++i) order.emplace_back(i / 3, i % 3);
  std::ranges::shuffle(order, random);
  for (const auto& [file, process] : order) {
    drift += 0.0002 + (0.001 * normal(random));
    const double outlier = random() % 100 == 0 ? 0.5 : 0;
    files[file][process].push_back(means[file][process][0] *
                                   std::exp(drift + outlier + (noise * normal(random))));
  }
}

/// SequentialTest as often as `compare` does, and stops at the first decision for each variant.
void simulate(const World& world, std::mt19937& random, Tally& tally) {
  std::normal_distribution<double> bias(0, world.process_spread);
  std::vector<Turns> means(1 + world.variants, Turns(3));
  for (Turns& file : means) {
    for (auto& process : file)
      process = {(&file == means.data() ? 1 : world.ratio) * std::exp(bias(random))};
  }
  std::vector<Turns> files(means.size(), Turns(3));
  std::vector<Speed> standings(world.variants, Speed::Unclear);
  SequentialTest test(world.variants);
  bool has_missed = false;
  double drift = 0;
  for (std::size_t rounds = 1; rounds <= most_rounds; ++rounds) {
    add_round(files, means, world.noise, drift, random);
    if (!test.is_due(rounds)) continue;
    for (std::size_t i = 0; i < world.variants; ++i) {
      const Ratio ratio = test.ratio(files[i + 1], files[0]);
      has_missed |= ratio.low > world.ratio || ratio.high < world.ratio;
      if (standings[i] == Speed::Unclear) standings[i] = judge(ratio, world.threshold);
    }
    test.advance();
  }
  const auto any = [&](Speed speed) { return std::ranges::count(standings, speed) > 0; };
  tally.called_different += static_cast<int>(any(Speed::Faster) || any(Speed::Slower));
  tally.called_slower += static_cast<int>(any(Speed::Slower));
  tally.called_same += static_cast<int>(any(Speed::Same));
  tally.missed_by_an_interval += static_cast<int>(has_missed);
}

Tally simulate(const World& world) {
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): so that it repeats.
  Tally tally;
  for (int trial = 0; trial < trials; ++trial) simulate(world, random, tally);
  return tally;
}

TEST(Ratio, StudentsTMatchesItsTables) {
  EXPECT_NEAR(student_t(0.05, 1), 12.706, 1e-3);
  EXPECT_NEAR(student_t(0.05, 4), 2.776, 1e-3);
  EXPECT_NEAR(student_t(0.01, 9), 3.250, 1e-3);
  EXPECT_NEAR(student_t(0.001, 30), 3.646, 1e-3);
}

TEST(Ratio, IntervalsHoldAtEveryLookAndForEveryVariantAtOnce) {
  EXPECT_LE(simulate({.process_spread = 1e-9, .variants = 4}).missed_by_an_interval, trials / 20);
  EXPECT_LE(simulate({.noise = 0.001, .process_spread = 0.02}).missed_by_an_interval, trials / 20);
}

TEST(Ratio, EqualFilesAreRarelyToldApartEvenWhenTheirProcessesDiffer) {
  EXPECT_LE(simulate({.noise = 0.05, .threshold = 1e-9}).called_different, trials / 20);
  EXPECT_LE(simulate({.process_spread = 0.005}).called_different, trials / 20);
  EXPECT_GE(simulate({.process_spread = 0.0005}).called_same, trials * 9 / 10);
}

TEST(Ratio, OnePercentIsFoundThroughDriftAndOutliers) {
  const Tally tally = simulate({.ratio = 1.01});
  EXPECT_GE(tally.called_slower, trials * 95 / 100);
  EXPECT_EQ(tally.called_same, 0);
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
