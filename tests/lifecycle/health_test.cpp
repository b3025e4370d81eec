#include "lifecycle/health.h"

#include <gtest/gtest.h>

#include "model/text.h"

namespace berth::lifecycle {
namespace {

using Verdict = HealthJudge::Verdict;

HealthJudge judge_of(const std::optional<HealthCheck>& check, bool healthy = false, bool unconfirmed = false) {
  const auto pod = std::make_shared<PodTemplate>(PodTemplate{.healthcheck = check});
  return {{.order = {.pod = pod}, .status = {.healthy = healthy, .unconfirmed = unconfirmed}, .started_at = Time()},
          Time()};
}

/// Probes with the results in `script`: `+` passes, `-` fails, `?` is inconclusive, and `x` fails with the driver away.
/// Returns each verdict and each wait.
std::string probe(HealthJudge judge, std::string_view script) {
  std::vector<std::string> steps;
  Time now;
  for (const char result : script) {
    EXPECT_TRUE(judge.on_timer().probe);
    const HealthJudge::Step step = result == '+'   ? judge.on_passed()
                                   : result == '?' ? judge.on_inconclusive()
                                                   : judge.on_failed("no", /*driver_available=*/result == '-', now);
    if (step.verdict == Verdict::FirstPass) steps.emplace_back("healthy");
    if (step.verdict == Verdict::Confirmed) steps.emplace_back("confirmed");
    if (step.verdict == Verdict::CheckFailed) steps.emplace_back("doubt");
    if (step.verdict == Verdict::Unhealthy) steps.push_back(step.reason);
    if (step.wait) steps.push_back(spell(*step.wait));
    now += step.wait.value_or(0s);
  }
  return join(steps, " ");
}

constexpr Duration kProbeInterval = 10s;
const HealthCheck kTcpCheck{.tcp = true, .interval = kProbeInterval, .retries = 2, .start_period = 3s};

TEST(LifecycleHealth, WithoutACheckARunIsHealthyAfterASecond) {
  EXPECT_EQ(judge_of(std::nullopt).begin().wait, 1s);
  EXPECT_EQ(judge_of(std::nullopt).on_timer().verdict, Verdict::Healthy);
  EXPECT_EQ(judge_of(std::nullopt, /*healthy=*/true).begin().wait, std::nullopt);
}

TEST(LifecycleHealth, ProbesEagerlyUntilAPassIsConfirmed) {
  EXPECT_EQ(judge_of(kTcpCheck).begin().wait, 100ms);
  EXPECT_EQ(probe(judge_of(kTcpCheck), "--+++"), "1s 1s healthy 1s confirmed 10s 10s");
}

TEST(LifecycleHealth, AFailureNeedsTwoPassesInARowAndHastensNoRetry) {
  EXPECT_EQ(probe(judge_of(kTcpCheck), "+-+-++"), "healthy 1s doubt 10s 1s doubt 10s 1s confirmed 10s");
}

TEST(LifecycleHealth, AnAdoptedRunIsConfirmedOnlyIfItWasNot) {
  EXPECT_EQ(probe(judge_of(kTcpCheck, /*healthy=*/true), "++"), "10s 10s");
  EXPECT_EQ(probe(judge_of(kTcpCheck, /*healthy=*/true, /*unconfirmed=*/true), "++"), "1s confirmed 10s");
}

TEST(LifecycleHealth, FailuresCountAfterTheStartPeriodOrAPass) {
  EXPECT_EQ(probe(judge_of(kTcpCheck), "-----"), "1s 1s 1s 1s failed its health check: no");
  EXPECT_EQ(probe(judge_of(kTcpCheck, /*healthy=*/true), "--"), "doubt 10s failed its health check: no");
}

TEST(LifecycleHealth, APassOrAnAbsentDriverClearsTheFailuresAndAnUnknownResultDoesNot) {
  EXPECT_EQ(probe(judge_of(kTcpCheck, /*healthy=*/true), "-+-x-?-"),
            "doubt 10s 1s doubt 10s 10s doubt 10s 10s failed its health check: no");
}

}  // namespace
}  // namespace berth::lifecycle
