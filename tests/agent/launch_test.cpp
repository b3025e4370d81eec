#include "agent/pod/launch.h"

#include <gmock/gmock.h>

#include "agent/drivers/container/api.h"

namespace berth::agent {
namespace {

// Stored deployments that came from Nomad jobs hold this reference and this variable.
TEST(AgentLaunch, TheRegionOfAJobIsFilledInAsItWasWritten) {
  PodTemplate pod{.command = {"echo", "${node.region}", "${node.datacenter}"},
                  .env = {{"NOMAD_REGION", "eu-${BERTH_REPLICA}"}, {"AWS_REGION", "other"}},
                  .expand = true};
  const auto command = [&] {
    const PodOrder order{.pod = std::make_shared<PodTemplate>(pod), .node = {{"datacenter", "dc1"}, {"region", "x"}}};
    return launch_for(order, {.pod = order}).command;
  };
  EXPECT_EQ(command(), (std::vector<std::string>{"echo", "eu-${BERTH_REPLICA}", "dc1"}));
  pod.env.erase("NOMAD_REGION");
  EXPECT_EQ(command(), (std::vector<std::string>{"echo", "${node.region}", "dc1"}));
}

TEST(AgentLaunch, AContainerIsGivenOnlyItsOwnGpusAndOnlyBerthsVolumesAreRelabelled) {
  const PodTemplate pod{.image = "a",
                        .volumes = {{.name = "data", .mount = "/data"}, {.path = "/etc", .mount = "/host"}}};
  const PodOrder order{.pod = std::make_shared<PodTemplate>(pod)};
  const Launch launch =
      launch_for(order, {.pod = order, .volume_dir = "/v", .has_gpus = true, .gpus = {"5", "GPU-ab"}});
  EXPECT_EQ(launch.env.at("NVIDIA_VISIBLE_DEVICES"), "5,GPU-ab");
  EXPECT_EQ(launch.env.at("CUDA_VISIBLE_DEVICES"), "0,1");
  EXPECT_THAT(api::create("c", "owner", launch, {}).body,
              testing::AllOf(testing::HasSubstr(R"("DeviceIDs":["5","GPU-ab"])"),
                             testing::HasSubstr(R"("Binds":["/v/data:/data:rw,z"])"),
                             testing::HasSubstr(R"("Source":"/etc")")));
  EXPECT_EQ(launch_for(order, {.pod = order, .has_gpus = true}).env.at("NVIDIA_VISIBLE_DEVICES"), "void");
}

}  // namespace
}  // namespace berth::agent
