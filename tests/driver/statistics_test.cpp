#include "driver/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <vector>

namespace retrace {
namespace {

constexpr double kLimit = 1.05;
constexpr double kRisk = 0.05;
using Noise = std::function<double()>;

/// As `retrace compare` does: a look after each round, until the ratio is settled or the rounds are spent.
SpeedVerdict race(double truth, double risk, const Noise& noise, std::size_t most_rounds = 40) {
  std::vector<double> rounds;
  std::optional<Ratio> ratio;
  while (rounds.size() < most_rounds && !is_settled(ratio, kLimit)) {
    rounds.push_back(truth * std::exp(noise()));
    ratio = running_ratio(rounds, risk);
  }
  return judge_speed(ratio, kLimit);
}

class Races : public testing::Test {
 protected:
  Noise normal(double deviation) {
    return [=, this] { return std::normal_distribution(0.0, deviation)(random_); };
  }
  /// Now and then a round is far off, as on a shared machine.
  Noise with_outliers(double deviation) {
    return [=, this] { return deviation * std::student_t_distribution(3.0)(random_); };
  }
  static double share_of(int trials, const std::function<bool()>& happens) {
    int count = 0;
    for (int trial = 0; trial < trials; ++trial) count += happens() ? 1 : 0;
    return static_cast<double>(count) / trials;
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(Races, TheIntervalHoldsTheTruthAtEveryLook) {
  for (const Noise& noise : {normal(0.05), with_outliers(0.05)}) {
    const double missed = share_of(1000, [&] {
      std::vector<double> rounds;
      while (rounds.size() < 40) {
        rounds.push_back(1.3 * std::exp(noise()));
        const auto ratio = running_ratio(rounds, kRisk);
        if (ratio && (ratio->low > 1.3 || ratio->high < 1.3)) return true;
      }
      return false;
    });
    EXPECT_LE(missed, kRisk);
    EXPECT_GT(missed, kRisk / 10);  // An interval that never missed would be wider than it need be.
  }
}

TEST_F(Races, TenPercentIsFoundNineTimesInTen) {
  for (const int cases : {1, 50}) {
    for (const Noise& noise : {normal(0.03), with_outliers(0.015)})
      EXPECT_GE(share_of(300, [&] { return race(1.1, kRisk / cases, noise) == SpeedVerdict::slower; }), 0.9) << cases;
  }
}

TEST_F(Races, ManyCasesAtTheLimitFailAtMostOneComparisonInTwenty) {
  constexpr int kCases = 20;
  const auto fails_one = [&](double risk) {
    return share_of(kCases, [&] { return race(kLimit, risk, normal(0.03), 15) == SpeedVerdict::slower; }) > 0;
  };
  EXPECT_LE(share_of(300, [&] { return fails_one(kRisk / kCases); }), kRisk);
  EXPECT_GT(share_of(100, [&] { return fails_one(kRisk); }), kRisk);  // So the risk must be shared out.
}

TEST_F(Races, EqualBuildsAreAlikeAndNoiseIsUndecided) {
  EXPECT_GE(share_of(300, [&] { return race(1, kRisk, normal(0.02)) == SpeedVerdict::alike; }), 0.95);
  EXPECT_GE(share_of(300, [&] { return race(1, kRisk, normal(0.5), 10) == SpeedVerdict::undecided; }), 0.9);
  EXPECT_EQ(race(0.8, kRisk, normal(0.02)), SpeedVerdict::faster);
}

// Equal drivers, of which the one behind ssh was preempted three times more in a frame of 70 µs.
TEST(AllowingForBias, WhatTheSchedulerMayHaveDoneIsNotCalledSlower) {
  const Ratio measured{1.1, 1.068, 1.133};
  EXPECT_EQ(judge_speed(allowing_for_bias(measured, 0), kLimit), SpeedVerdict::slower);
  EXPECT_EQ(judge_speed(allowing_for_bias(measured, 0.21), kLimit), SpeedVerdict::undecided);
  EXPECT_EQ(judge_speed(allowing_for_bias({2, 1.9, 2.1}, 0.21), kLimit), SpeedVerdict::slower);
}

TEST(AllowingForBias, ABaseSideThatWasHeldBackHidesNoSlowdown) {
  EXPECT_EQ(judge_speed(allowing_for_bias({1, 0.98, 1.02}, -0.21), kLimit), SpeedVerdict::undecided);
  EXPECT_EQ(judge_speed(allowing_for_bias({1.1, 1.068, 1.133}, -0.21), kLimit), SpeedVerdict::slower);
}

TEST(AllowingForBias, RoundsGoOnOnlyWhileTheyCanDecide) {
  const Ratio measured{1.1, 1.075, 1.126};
  EXPECT_TRUE(is_settled(measured, kLimit, 0));
  EXPECT_FALSE(is_settled(measured, kLimit, 0.03));
  EXPECT_TRUE(is_settled(measured, kLimit, 0.21));
  EXPECT_FALSE(is_settled(Ratio{1.1, 0.9, 1.34}, kLimit, 0.21));
}

TEST(RunningRatio, TwoRoundsBoundNothingHoweverWellTheyAgree) {
  EXPECT_FALSE(running_ratio(std::vector{2.0}, kRisk));
  EXPECT_FALSE(running_ratio(std::vector{2.0, 2.0}, kRisk));
  const Ratio ratio = running_ratio(std::vector{2.0, 2.0, 2.0}, kRisk).value_or(Ratio());
  EXPECT_DOUBLE_EQ(ratio.value, 2);
  EXPECT_LT(ratio.low, 1.99);
}

}  // namespace
}  // namespace retrace
