#include "agent/usage.h"

#include <gtest/gtest.h>

namespace berth::agent {
namespace {

Resources cpu(std::int64_t millicores) { return {.cpu = {millicores}}; }

/// One pod within its request, one 300 above it, one without any, and 1000 taken by other programs.
const Sample kBusy{5s, cpu(2200), {{1, cpu(1000), cpu(200)}, {2, cpu(500), cpu(800)}, {3, cpu(0), cpu(200)}}};

TEST(AgentUsage, CountsWhatNoRequestCoversOnce) {
  const Heartbeat heartbeat = Usage(cpu(4000), cpu(4000)).update(kBusy);
  EXPECT_EQ(heartbeat.used, cpu(1500));
  ASSERT_EQ(heartbeat.above_request.size(), 2U);
  EXPECT_EQ(heartbeat.above_request.front().id, 2U);
  EXPECT_EQ(heartbeat.above_request.front().use, cpu(800));
}

TEST(AgentUsage, LeavesOtherProgramsOutOfABudget) {
  EXPECT_EQ(Usage(cpu(8000), cpu(4000)).update(kBusy).used, cpu(500));
}

TEST(AgentUsage, CountsOtherProgramsTrafficWhetherOrNotTheLinkIsDeclared) {
  const auto mbit = [](std::int64_t rate) { return Resources{.network = {rate * 1'000'000}}; };
  const Resources undeclared{.network = {kUndeclared}};
  const Sample sample{5s, mbit(200), {{1, mbit(100), mbit(20)}, {2, mbit(50), mbit(80)}}};
  for (const Resources& capacity : {undeclared, mbit(1000)})
    EXPECT_EQ(Usage(capacity, undeclared).update(sample).used, mbit(130));
}

TEST(AgentUsage, HoldsStillOnAnIdleMachine) {
  Usage usage(cpu(4000), cpu(4000));
  for (int i = 0; i < 50; ++i) EXPECT_EQ(usage.update({5s, cpu(i % 2 == 0 ? 30 : 80)}).used, cpu(0));
}

TEST(AgentUsage, SmoothsASpikeAndReturnsToZero) {
  Usage usage(cpu(4000), cpu(4000));
  std::ignore = usage.update({5s, cpu(0)});
  EXPECT_EQ(usage.update({5s, cpu(4000)}).used, cpu(1100));
  EXPECT_EQ(usage.update({5min, cpu(0)}).used, cpu(0));
}

}  // namespace
}  // namespace berth::agent
