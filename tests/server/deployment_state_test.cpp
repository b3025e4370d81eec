#include "server/api/deployment_state.h"

#include <gtest/gtest.h>

namespace berth {
namespace {

/// `SUMMARY, OUTCOME, READY`.
std::string judged(const Progress& progress, Kind kind = Kind::Service, Rollout rollout = Rollout::Complete,
                   bool stopped = false) {
  Deployment record;
  record.spec.kind = kind;
  record.rollout = rollout;
  record.stopped = stopped;
  const DeploymentState state = deployment_state({.record = record}, progress);
  return fmt::format("{}, {}, {}", state.summary, name_of(state.outcome), state.ready);
}

TEST(DeploymentState, SettlesOnceEachReplicaIsHealthyOrHasNoNode) {
  EXPECT_EQ(judged({.replicas = 2, .healthy = 1, .updated = 2}), "starting, in_progress, 1");
  EXPECT_EQ(judged({.replicas = 2, .healthy = 2, .updated = 2}), "healthy, settled, 2");
  EXPECT_EQ(judged({.replicas = 2, .healthy = 1, .updated = 2, .unplaced = 1}), "pending, settled, 1");
}

TEST(DeploymentState, ABatchSettlesOnlyOnceNothingRuns) {
  EXPECT_EQ(judged({.replicas = 1, .running = 1, .healthy = 1, .updated = 1}, Kind::Batch), "healthy, in_progress, 0");
  EXPECT_EQ(judged({.replicas = 1, .updated = 1, .succeeded = 1}, Kind::Batch), "finished, settled, 1");
}

TEST(DeploymentState, CrashesEndTheWaitUnlessThePodMayYetBeRetriedOrReplaced) {
  EXPECT_EQ(judged({.replicas = 1, .updated = 1, .crashing = 1}), "crashing, crashing, 0");
  EXPECT_EQ(judged({.replicas = 1, .updated = 1, .crashing = 1}, Kind::Batch), "crashing, in_progress, 0");
  EXPECT_EQ(judged({.replicas = 1, .updated = 1, .failed = 1}, Kind::Batch), "failed, failed, 0");
  EXPECT_EQ(judged({.replicas = 1, .updated = 1, .crashing = 1, .moving = 1}), "crashing, in_progress, 0");
  EXPECT_EQ(judged({.replicas = 1, .crashing = 1}, Kind::Service, Rollout::Updating), "updating, in_progress, 0");
}

TEST(DeploymentState, AFailedUpdateOrAStopEndsTheWait) {
  EXPECT_EQ(judged({.replicas = 1, .healthy = 1}, Kind::Service, Rollout::Failed), "update failed, update_failed, 1");
  EXPECT_EQ(judged({.replicas = 1}, Kind::Service, Rollout::Complete, /*stopped=*/true), "stopped, stopped, 0");
}

}  // namespace
}  // namespace berth
