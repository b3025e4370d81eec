#include "script.h"

namespace berth::lifecycle {
namespace {

using LifecycleOfAPod = ScriptTest;

constexpr std::string_view kUntilHealthy = R"(
    assign 1   -> add 1, launch 1
    started 1  -> start_checks 1
    healthy 1  -> save 1)";

TEST_F(LifecycleOfAPod, RunsUntilItIsNoLongerAssigned) {
  play(kUntilHealthy);
  play(R"(
    assign 1
    status 1           -> Running, healthy
    assign stopping 1  -> cancel_timer 1, stop_checks 1, save 1, terminate 1
    assign stopping 1
    status 1           -> Stopping
    failed 1           -> stop_checks 1, remove 1
    status 1           -> absent)");
}

TEST_F(LifecycleOfAPod, BacksOffLongerAfterEachCrashUntilItHasBeenHealthyForLong) {
  play(R"(
    assign 1   -> add 1, launch 1
    failed 1   -> stop_checks 1, set_timer 1 1s, save 1
    status 1   -> Restarting, crash 1, "failed"
    wait 1s    -> launch 1
    failed 1   -> stop_checks 1, set_timer 1 2s, save 1
    status 1   -> CrashLoopBackoff, 1 restart, crash 2, "failed"
    wait 2s    -> launch 1
    healthy 1  -> save 1
    wait 10m
    failed 1   -> stop_checks 1, set_timer 1 1s, save 1)");
}

TEST_F(LifecycleOfAPod, FollowsItsRestartPolicy) {
  spec(2).restart = RestartPolicy::OnFailure;
  spec(3).restart = RestartPolicy::Never;
  play(R"(
    assign 1 2 3  -> add 1, add 2, add 3, launch 1, launch 2, launch 3
    succeeded 1   -> stop_checks 1, set_timer 1 1s, save 1
    succeeded 2   -> stop_checks 2, save 2
    failed 3      -> stop_checks 3, save 3
    wait 1h       -> launch 1
    status 2      -> Succeeded, "succeeded"
    status 3      -> Failed, crash 1, "failed")");
}

TEST_F(LifecycleOfAPod, WaitsOutTheBackoffOfThePodsThatItReplaced) {
  order(1).inherited = {3, 3};
  play(R"(
    assign 1  -> add 1, set_timer 1 4s
    assign 1
    status 1  -> CrashLoopBackoff, "waits 4s to start, since its replica has crashed 3 times in a row"
    wait 4s   -> launch 1
    status 1  -> Running
    failed 1  -> stop_checks 1, set_timer 1 8s, save 1)");
}

TEST_F(LifecycleOfAPod, IsRemovedAtOnceBetweenRuns) {
  play(R"(
    assign 1  -> add 1, launch 1
    failed 1  -> stop_checks 1, set_timer 1 1s, save 1
    assign    -> cancel_timer 1, stop_checks 1, remove 1)");
}

TEST_F(LifecycleOfAPod, CrashesWhenUnhealthyHoweverItExits) {
  spec(1).restart = RestartPolicy::OnFailure;
  play(kUntilHealthy);
  play(R"(
    unhealthy 1  -> save 1, terminate 1
    new_agent    -> attach 1, terminate 1
    succeeded 1  -> stop_checks 1, set_timer 1 1s, save 1
    status 1     -> Restarting, 1 failed check, crash 1, "unwell")");
}

TEST_F(LifecycleOfAPod, CountsTheChecksThatItFailsWhileHealthyAcrossAgentsAndRuns) {
  play(R"(
    assign 1        -> add 1, launch 1
    check_failed 1
    first_pass 1    -> save 1
    status 1        -> Running, healthy, unconfirmed
    confirmed 1     -> save 1
    status 1        -> Running, healthy
    check_failed 1  -> save 1
    new_agent       -> attach 1, start_checks 1
    status 1        -> Running, healthy, unconfirmed, 1 failed check
    failed 1        -> stop_checks 1, set_timer 1 1s, save 1
    status 1        -> Restarting, 1 failed check, crash 1, "failed")");
}

TEST_F(LifecycleOfAPod, CountsEachKillForMemoryOnceAcrossAgentsAndRuns) {
  const auto total_after = [&](int in_this_run) {
    std::ignore = node.pod(1).on_memory_kills(in_this_run);
    return node.pod(1).status().memory_kills;
  };
  play("assign 1  -> add 1, launch 1");
  EXPECT_EQ(total_after(2), 2);
  play(R"(
    healthy 1  -> save 1
    new_agent  -> attach 1, start_checks 1)");
  EXPECT_EQ(total_after(0), 2);
  EXPECT_EQ(total_after(3), 3);
  play(R"(
    failed 1  -> stop_checks 1, set_timer 1 1s, save 1
    wait 1s   -> launch 1)");
  EXPECT_EQ(total_after(1), 4);
}

TEST_F(LifecycleOfAPod, WhoseLaunchesAreLostBacksOffAndNeitherCrashesNorRestarts) {
  spec(1).restart = RestartPolicy::Never;
  play(R"(
    assign 1   -> add 1, launch 1
    lost 1     -> stop_checks 1, save 1, launch 1
    lost 1     -> stop_checks 1, set_timer 1 1s, save 1
    assign 1
    wait 1s    -> launch 1
    lost 1     -> stop_checks 1, set_timer 1 2s, save 1
    status 1   -> Creating, "lost"
    wait 2s    -> launch 1
    started 1  -> start_checks 1
    healthy 1  -> save 1
    status 1   -> Running, healthy
    lost 1     -> stop_checks 1, save 1, launch 1)");
}

TEST_F(LifecycleOfAPod, IsUnhealthyAsSoonAsItsProgramExits) {
  play(kUntilHealthy);
  play(R"(
    exited 1  -> stop_checks 1
    status 1  -> Running)");
}

TEST_F(LifecycleOfAPod, WithClientsIsTerminatedAfterItsDelayEvenByTheNextAgent) {
  spec(1).ports = {{80}};
  play(kUntilHealthy);
  play(R"(
    assign stopping 1  -> cancel_timer 1, stop_checks 1, save 1, set_timer 1 2s
    wait 1s
    new_agent          -> attach 1, set_timer 1 1s
    wait 1s            -> terminate 1)");
}

TEST_F(LifecycleOfAPod, LosesItsDelayWithItsRoom) {
  spec(1).ports = {{80}};
  spec(1).stop_delay = 1h;
  play(kUntilHealthy);
  play(R"(
    assign stopping 1  -> cancel_timer 1, stop_checks 1, save 1, set_timer 1 1h
    assign             -> cancel_timer 1, stop_checks 1, save 1, terminate 1
    assign)");
}

TEST_F(LifecycleOfAPod, ThatIsNotHealthyGetsNoDelay) {
  spec(1).ports = {{80}};
  play(R"(
    assign 1           -> add 1, launch 1
    assign stopping 1  -> cancel_timer 1, stop_checks 1, save 1, terminate 1
    started 1)");
}

TEST_F(LifecycleOfAPod, WaitsNoLongerThanItCouldWhenTheClockIsSetBack) {
  spec(1).ports = {{80}};
  play(kUntilHealthy);
  play(R"(
    assign 1 2           -> add 2, launch 2
    failed 2             -> stop_checks 2, set_timer 2 1s, save 2
    assign 2 stopping 1  -> cancel_timer 1, stop_checks 1, save 1, set_timer 1 2s
    set_back 1h
    new_agent            -> attach 1, set_timer 1 2s, set_timer 2 5m)");
}

TEST_F(LifecycleOfAPod, LostWithTheMachineStartsAgainOnlyOnceAssignedAndHasNotCrashed) {
  play(kUntilHealthy);
  play(R"(
    new_agent  -> attach 1, start_checks 1
    lost 1     -> stop_checks 1, save 1
    status 1   -> Creating, "lost"
    assign 1   -> launch 1
    status 1   -> Running, 1 restart, "lost"
    lost 1     -> stop_checks 1, set_timer 1 1s, save 1
    wait 1s    -> launch 1)");
}

TEST_F(LifecycleOfAPod, WithAnImageIsCreatingUntilItsContainerStarts) {
  spec(1).image = "web";
  play(R"(
    assign 1    -> add 1, launch 1
    progress 1
    status 1    -> Creating, "pulling"
    lost 1      -> stop_checks 1, save 1, launch 1
    new_agent   -> attach 1
    started 1   -> start_checks 1, save 1
    status 1    -> Running
    new_agent   -> attach 1, start_checks 1
    started 1)");
}

}  // namespace
}  // namespace berth::lifecycle
