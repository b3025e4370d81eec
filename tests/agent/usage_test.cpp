#include "agent/metering/usage.h"

#include <gtest/gtest.h>

namespace berth::agent {
namespace {

Resources cpu(std::int64_t millicores) { return {.cpu = {millicores}}; }

/// One pod within its request, one 300 above it, one without any, and 1000 taken by other programs.
const Sample kBusy{5s, cpu(2200), {{1, cpu(1000), cpu(200)}, {2, cpu(500), cpu(800)}, {3, cpu(0), cpu(200)}}};

TEST(AgentUsage, CountsWhatNoRequestCoversOnce) {
  const Heartbeat heartbeat = Usage().update(kBusy);
  EXPECT_EQ(heartbeat.used, cpu(1500));
  ASSERT_EQ(heartbeat.above_request.size(), 2U);
  EXPECT_EQ(heartbeat.above_request.front().id, 2U);
  EXPECT_EQ(heartbeat.above_request.front().use, cpu(800));
}

TEST(AgentUsage, ListsEachMeasuredPodWithoutRounding) {
  const Heartbeat heartbeat = Usage().update({5s, cpu(0), {{1, cpu(100), cpu(7), true}, {2, cpu(100), cpu(0), false}}});
  ASSERT_EQ(heartbeat.pods.size(), 1U);
  EXPECT_EQ(heartbeat.pods.front().id, 1U);
  EXPECT_EQ(heartbeat.pods.front().cpu.value, 7);
}

TEST(AgentUsage, LeavesOtherProgramsOutOfABudget) { EXPECT_EQ(Usage({kCpu}).update(kBusy).used, cpu(500)); }

TEST(AgentUsage, CountsOtherProgramsTrafficWhateverTheBudgets) {
  const auto mbit = [](std::int64_t rate) { return Resources{.network = {rate * 1'000'000}}; };

  const Sample sample{5s, mbit(200), {{1, mbit(100), mbit(20)}, {2, mbit(50), mbit(80)}}};
  EXPECT_EQ(Usage({kCpu, kMemory, kDisk}).update(sample).used, mbit(130));
}

TEST(AgentUsage, HoldsStillOnAnIdleMachine) {
  Usage usage;
  for (int i = 0; i < 50; ++i) EXPECT_EQ(usage.update({5s, cpu(i % 2 == 0 ? 30 : 80)}).used, cpu(0));
}

TEST(AgentUsage, SmoothsASpikeAndReturnsToZero) {
  Usage usage;
  std::ignore = usage.update({5s, cpu(0)});
  EXPECT_EQ(usage.update({5s, cpu(4000)}).used, cpu(1100));
  EXPECT_EQ(usage.update({5min, cpu(0)}).used, cpu(0));
}

}  // namespace
}  // namespace berth::agent
