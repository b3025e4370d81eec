#include "agent/pod/reconciler.h"

#include "agent/pod/gpus.h"
#include "agent_fixture.h"
#include "os/directories.h"

namespace berth::agent {
namespace {

/// A reconciler with real processes, on a node with three GPUs.
class ReconcilerTest : public AgentTest {
 protected:
  void SetUp() override {
    AgentTest::SetUp();
    unsetenv(kGpuVariable);
    data = DataDir::open(dir).value();
    restart();
  }

  void TearDown() override {
    unsetenv(kGpuVariable);
    node.reset();
    data.reset();
    AgentTest::TearDown();
  }

  void restart() {
    const Machine machine{.name = "n1", .capacity = {.countable = {{"gpu", 3}}}};
    node.emplace(loop, *data, machine, EngineOptions(), [this] { report = node->report(); });
    ASSERT_TRUE(node->adopt_pods());
  }

  void give(std::vector<PodOrder> run, std::vector<PodId> stopping = {}) {
    node->assign({.run = std::move(run), .stopping = std::move(stopping)});
    report = node->report();
  }

  static PodOrder with_gpus(PodId id, std::int64_t count) {
    return order(id, "trap '' TERM; echo \"[${CUDA_VISIBLE_DEVICES-unset}]\" >seen; sleep 60",
                 [&](PodTemplate& pod) { pod.resources.countable["gpu"] = count; });
  }

  std::unique_ptr<DataDir> data;
  std::optional<Reconciler> node;
};

TEST_F(ReconcilerTest, PodsGetDistinctGpusAcrossARestart) {
  give({with_gpus(1, 2), with_gpus(2, 0)});
  EXPECT_EQ(text_in(1, "work/seen"), "[0,1]");
  EXPECT_EQ(text_in(2, "work/seen"), "[]");
  restart();
  give({with_gpus(1, 2), with_gpus(3, 1)}, {2});
  EXPECT_EQ(text_in(3, "work/seen"), "[2]");

  give({with_gpus(3, 1), with_gpus(4, 1)}, {1, 2});
  EXPECT_EQ(status(4).reason, "waits for 1 free GPU");
  EXPECT_EQ(text_in(4, "work/seen"), "[0]");
  EXPECT_EQ(status(1).state, PodState::Stopped);
}

TEST_F(ReconcilerTest, TheAgentsOwnDevicesAreHandedOut) {
  setenv(kGpuVariable, "5,GPU-ab,7,9", 1);
  restart();
  give({with_gpus(1, 3)});
  EXPECT_EQ(text_in(1, "work/seen"), "[5,GPU-ab,7]");
}

TEST_F(ReconcilerTest, APodWaitsForItsSecretAndGetsANewValueAtItsNextStart) {
  PodOrder web = order(1, "echo $KEY >>seen; exec sleep 60", [](PodTemplate& pod) { pod.secrets = {"KEY"}; });
  give({web});
  EXPECT_EQ(status(1).state, PodState::Creating);
  EXPECT_EQ(status(1).reason, "waits for the secret KEY");
  web.secrets = {{"KEY", "one"}};
  give({web});
  EXPECT_EQ(text_in(1, "work/seen"), "one");
  EXPECT_EQ(status(1).reason, "");

  web.secrets = {{"KEY", "two"}};
  give({web});
  restart();
  web.secrets.clear();
  give({web});
  EXPECT_EQ(status(1).restarts, 0);
  EXPECT_TRUE(node->orders().at(0).secrets.empty());
  EXPECT_EQ(fs::status(pod_dir(1) / kPodFile).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  kill(pid_in(1), SIGKILL);
  EXPECT_TRUE(until([&] { return text_in(1, "work/seen") == "one\ntwo"; }));
}

TEST_F(ReconcilerTest, AServiceIsSignalledOnlyAfterItsDelay) {
  const auto service = [](PodId id, Duration delay) {
    return order(id, "exec sleep 60", [&](PodTemplate& pod) {
      pod.ports = {{80}};
      pod.stop_delay = delay;
    });
  };
  give({service(1, 1s), service(2, 1h)});
  ASSERT_TRUE(until([&] { return status(1).healthy && status(2).healthy; }));
  const auto told = std::chrono::steady_clock::now();
  give({}, {1, 2});
  EXPECT_EQ(status(1).state, PodState::Stopping);
  EXPECT_TRUE(node->orders().empty());
  restart();
  give({}, {1, 2});
  ASSERT_TRUE(reaches(1, PodState::Stopped));
  EXPECT_GE(std::chrono::steady_clock::now() - told, 990ms);

  EXPECT_TRUE(is_alive(pid_in(2)));
  give({});  // Its room has been given away.
  EXPECT_TRUE(reaches(2, PodState::Stopped));
}

}  // namespace
}  // namespace berth::agent
