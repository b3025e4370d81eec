#include <gtest/gtest.h>

#include "agent_fixture.h"

namespace berth::agent {
namespace {

class AgentHealth : public AgentTest {
 protected:
  void SetUp() override {
    AgentTest::SetUp();
    start_agent();
  }

  static PodOrder checked(PodId id, const HealthCheck& check) {
    return order(id, "exec sleep 60", [&](PodTemplate& pod) { pod.healthcheck = check; });
  }
};

TEST_F(AgentHealth, ASecondPassConfirmsAPodWithoutWaitingForItsInterval) {
  assign({checked(1, {.command = {"true"}, .interval = 1h}), order(2, "exec sleep 60")});
  ASSERT_TRUE(until([&] { return status(1).healthy; }));
  EXPECT_TRUE(status(1).unconfirmed);
  ASSERT_TRUE(until([&] { return status(2).healthy; }));
  EXPECT_FALSE(status(2).unconfirmed);
  EXPECT_TRUE(until([&] { return status(1).healthy && !status(1).unconfirmed; }));
  EXPECT_EQ(status(1).failed_checks, 0);
}

TEST_F(AgentHealth, APodThatPassesOnceStaysUnconfirmedUnderTheNextAgent) {
  assign({checked(1, {.command = {"mkdir", "once"}, .interval = 1h})});
  ASSERT_TRUE(until([&] { return status(1).failed_checks == 1; }));
  start_agent();
  EXPECT_EQ(status(1),
            (PodStatus{.id = 1, .state = PodState::Running, .healthy = true, .failed_checks = 1, .unconfirmed = true}));
}

TEST_F(AgentHealth, APodThatFixesARunningPodsPortWaitsAndTakesItAtThatPodsRestart) {
  const PodOrder holder = order(1, "exec sleep 60", [](PodTemplate& pod) { pod.ports = {{80}}; });
  assign({holder});
  ASSERT_TRUE(until([&] { return status(1).healthy; }));
  const PodStatus before = status(1);
  const int port = before.ports.at(80);

  assign({holder, order(2, "exec sleep 60", [&](PodTemplate& pod) { pod.ports = {{80, port}}; })});
  EXPECT_EQ(status(1), before);
  EXPECT_EQ(status(2), (PodStatus{.id = 2, .reason = fmt::format("waits for host port {}, which web-1 holds", port)}));

  kill(pid_in(1), SIGKILL);
  ASSERT_TRUE(until([&] { return status(1).healthy && status(2).healthy; }));
  EXPECT_NE(status(1).ports.at(80), port);
  EXPECT_EQ(status(2).ports.at(80), port);
}

}  // namespace
}  // namespace berth::agent
