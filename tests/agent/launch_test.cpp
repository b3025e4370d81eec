#include "agent/pod/launch.h"

#include <gtest/gtest.h>

namespace berth::agent {
namespace {

// Stored deployments that came from Nomad jobs hold this reference and this variable.
TEST(AgentLaunch, TheRegionOfAJobIsFilledInAsItWasWritten) {
  PodTemplate pod{.command = {"echo", "${node.region}", "${node.datacenter}"},
                  .env = {{"NOMAD_REGION", "eu-${BERTH_REPLICA}"}, {"AWS_REGION", "other"}},
                  .expand = true};
  const auto command = [&] {
    const PodOrder order{.pod = std::make_shared<PodTemplate>(pod), .node = {{"datacenter", "dc1"}, {"region", "x"}}};
    return launch_for(order, {}).command;
  };
  EXPECT_EQ(command(), (std::vector<std::string>{"echo", "eu-${BERTH_REPLICA}", "dc1"}));
  pod.env.erase("NOMAD_REGION");
  EXPECT_EQ(command(), (std::vector<std::string>{"echo", "${node.region}", "dc1"}));
}

}  // namespace
}  // namespace berth::agent
