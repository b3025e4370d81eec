// What governs a cluster: its configuration, the restart policy and the failure signal.

#include <gtest/gtest.h>

#include "model/config.h"
#include "model/node.h"
#include "model/restart.h"

namespace berth {
namespace {

constexpr const char* kAlgorithm = "scheduling.algorithm";
constexpr const char* kCpuWeight = "scheduling.weights.cpu";

Config configured(const Settings& settings, const Config& base = {}) { return with_settings(base, settings).value(); }

TEST(Configuration, EveryKeyReadsBackWhatWasSet) {
  const Settings settings{{kAlgorithm, "binpack"},
                          {kCpuWeight, "-0.5"},
                          {"scheduling.weights.memory", "0.25"},
                          {"scheduling.weights.disk", "1"},
                          {"scheduling.weights.network", "2"},
                          {"scheduling.weights.load", "3"},
                          {"scheduling.weights.failure", "4"},
                          {"scheduling.prefer_distinct_nodes", "false"},
                          {"scheduling.node_limit_for_feasibility_checks", "20"},
                          {"scheduling.rebalance_threshold", "0.5"},
                          {"scheduling.rebalance_interval_seconds", "0"},
                          {"scheduling.min_instances_for_rebalance", "7"},
                          {"scheduling.constraints.max_instances_per_node", "9"},
                          {"scheduling.constraints.min_memory_headroom_mb", "512"},
                          {"scheduling.constraints.min_cpu_headroom_percent", "12.5"},
                          {"scheduling.keep_room_after", "2m"},
                          {"metrics.per_deployment", "false"},
                          {"metrics.per_node", "true"},
                          {"audit.keep", "30d"},
                          {"network.service_range", "10.96.0.0/16"},
                          {"projects.team-a.weight", "2"},
                          {"projects.team-a.quota.gpu", "0.5"},
                          {"liveness.heartbeat", "1s"},
                          {"liveness.check", "2s"},
                          {"liveness.not_ready_after", "3s"},
                          {"liveness.dead_after", "1m30s"},
                          {"liveness.mass_failure_hold", "1h"}};
  const Config config = configured(settings);
  EXPECT_EQ(settings_of(config), settings);
  EXPECT_EQ(config.scheduling.memory_headroom.value, 512 << 20);
}

TEST(Configuration, KeysHaveShortSpellings) {
  EXPECT_EQ(configured({{"scheduler", "binpack"}}).scheduling.strategy.name(), "binpack");
  EXPECT_EQ(configured({{"scheduler.node-limit-for-feasibility-checks", "auto"}}).scheduling.node_limit, 100);
  EXPECT_EQ(configured({{"scheduler.weights.cpu", "-0.3"}}).scheduling.strategy.weights[kCpu], -0.3);
}

TEST(Configuration, AWeightMakesTheStrategyCustomAndAPresetResetsIt) {
  const Config custom = configured({{"scheduler", "weighted_score"}, {kCpuWeight, "-1"}});
  EXPECT_EQ(custom.scheduling.strategy.name(), "custom");
  EXPECT_TRUE(custom.scheduling.strategy.packs());
  EXPECT_FALSE(custom.scheduling.strategy.scores_after_placing());
  EXPECT_TRUE(configured({{"scheduler", "spread"}}, custom) == Config{});
}

TEST(Configuration, ARefusalNamesTheCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"scheduler", "custom", "cannot be chosen"},
      {"scheduler", "random", "unknown strategy \"random\""},
      {"scheduler.weights.gpu", "1", "unknown weight \"gpu\""},
      {"scheduler.weights.failure", "-0.1", "cannot be negative"},
      {kCpuWeight, "101", "from -100 to 100"},
      {kCpuWeight, "nan", "from -100 to 100"},
      {"scheduler.node_limit_for_feasibility_checks", "0", "all, auto or a whole number"},
      {"scheduler.rebalance_treshold", "1", "did you mean \"scheduling.rebalance_threshold\""},
      {"scheduler.max_instances_per_node", "1", "did you mean \"scheduling.constraints.max_instances_per_node\""},
      {"scheduler.prefer_distinct_nodes", "2", "true or false"},
      {"liveness.heartbeat", "0", "at least 10ms"},
      {"liveness.heartbeat", "30s", "must be longer than liveness.heartbeat"},
      {"liveness.dead_after", "10s", "cannot be shorter"},
  };
  for (const auto& [key, value, words] : cases) {
    const auto result = with_settings({}, {{key, value}});
    const std::string message = result ? "accepted" : result.error().message;
    EXPECT_NE(message.find(words), std::string::npos) << key << ": " << message;
  }
}

TEST(ConfigurationFile, SetsOnlyWhatChangedInIt) {
  const Settings before{{kAlgorithm, "spread"}, {"liveness.check", "7s"}, {"liveness.dead_after", "2m"}};
  const Config live = configured({{"scheduler", "binpack"}}, configured(before));
  const Config after = with_file(live, before, {{kAlgorithm, "spread"}, {"liveness.check", "8s"}}).value();
  EXPECT_TRUE(after == configured({{"scheduler", "binpack"}, {"liveness.check", "8s"}}));
}

TEST(ConfigurationFile, MakesTheStrategyCustomOnlyWhereItsWeightsDifferFromThePresets) {
  const auto strategy = [](const Settings& before, const Settings& now) {
    return with_file(with_file({}, {}, before).value(), before, now).value().scheduling.strategy;
  };
  const Settings custom{{kAlgorithm, "binpack"}, {kCpuWeight, "-0.5"}};
  EXPECT_EQ(strategy({}, {{kAlgorithm, "binpack"}, {kCpuWeight, "-0.3"}}).name(), "binpack");
  EXPECT_EQ(strategy({}, custom).name(), "custom");
  EXPECT_TRUE(strategy(custom, {{kAlgorithm, "binpack"}}) == Strategy{Preset::Binpack});
  EXPECT_TRUE(strategy(custom, {}) == Strategy{});
  EXPECT_EQ(strategy(custom, {{kAlgorithm, "spread"}, {kCpuWeight, "-0.5"}}).weights,
            (Weights{-0.5, 0.35, 0, 0, 0.15, 0.15}));
}

/// One pod whose program keeps ending.
struct Ending {
  Ending(Kind kind, RestartPolicy policy, Crashes inherited = {})
      : order{.kind = kind,
              .pod = std::make_shared<PodTemplate>(PodTemplate{.restart = policy, .retries = 2}),
              .inherited = inherited} {}

  /// The state that it is left in, and the wait.
  std::string ends(bool succeeded, Duration healthy_for = {}) {
    const auto wait = state.ended(order, status, succeeded, healthy_for);
    return std::string(name_of(status.state)) + (wait ? ' ' + spell(*wait) : "");
  }

  PodOrder order;
  PodStatus status;
  RestartState state;
};

TEST(Restarting, FollowsThePolicy) {
  EXPECT_EQ(Ending(Kind::Service, RestartPolicy::Always).ends(true), "Restarting 1s");
  EXPECT_EQ(Ending(Kind::Service, RestartPolicy::OnFailure).ends(true), "Succeeded");
  EXPECT_EQ(Ending(Kind::Service, RestartPolicy::OnFailure).ends(false), "Restarting 1s");
  EXPECT_EQ(Ending(Kind::Service, RestartPolicy::Never).ends(true), "Succeeded");
  EXPECT_EQ(Ending(Kind::Service, RestartPolicy::Never).ends(false), "Failed");
}

TEST(Restarting, TheWaitDoublesUpToFiveMinutes) {
  Ending pod(Kind::Service, RestartPolicy::Always);
  EXPECT_EQ(pod.ends(false), "Restarting 1s");
  EXPECT_EQ(pod.ends(false), "CrashLoopBackoff 2s");
  EXPECT_EQ(pod.ends(false), "CrashLoopBackoff 4s");
  for (int i = 0; i < 100; ++i) pod.ends(false);
  EXPECT_EQ(pod.ends(false), "CrashLoopBackoff 5m");
}

TEST(Restarting, TenHealthyMinutesForgiveEvenInheritedCrashes) {
  Ending pod(Kind::Service, RestartPolicy::Always, {3, 3});
  EXPECT_EQ(pod.ends(false, 9min), "CrashLoopBackoff 8s");
  EXPECT_EQ(pod.ends(false, 10min), "Restarting 1s");
  EXPECT_EQ(pod.ends(false), "CrashLoopBackoff 2s");
}

TEST(Restarting, ABatchReplicasRetriesSpanItsPods) {
  Ending pod(Kind::Batch, RestartPolicy::OnFailure, {1, 0});
  EXPECT_EQ(pod.ends(false), "Restarting 1s");
  EXPECT_EQ(pod.ends(false), "Failed");
}

TEST(FailureSignal, SumsFailuresInAnyOrderFadesAndStopsAtOne) {
  FailureSignal signal;
  for (const Duration when : {20min, 0min, 10min}) signal.add(Time(when));
  EXPECT_EQ(signal.at(Time(20min)), 1);
  EXPECT_NEAR(signal.at(Time(30min)), std::exp(-1) + std::exp(-2) + std::exp(-3), 1e-12);
}

}  // namespace
}  // namespace berth
