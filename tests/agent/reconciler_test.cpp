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

TEST_F(ReconcilerTest, APodWithADamagedRecordRunsOnWithItsGpusAndIsWarnedOfUntilItGoes) {
  give({with_gpus(1, 1), with_gpus(2, 1)});
  EXPECT_EQ(text_in(2, "work/seen"), "[1]");
  const pid_t program = pid_in(2);
  node.reset();
  ASSERT_TRUE(replace_file(pod_dir(2) / kPodFile, std::string(300, '\0')));

  restart();
  give({with_gpus(1, 1), with_gpus(2, 1), with_gpus(3, 1)});
  EXPECT_EQ(text_in(3, "work/seen"), "[2]");
  ASSERT_TRUE(until([&] { return status(2).healthy; }));
  EXPECT_EQ(pid_in(2), program);
  EXPECT_EQ(read_file(pod_dir(2) / kDamagedPodFile), std::string(300, '\0'));
  ASSERT_EQ(report.warnings.size(), 1U);
  EXPECT_TRUE(report.warnings.front().starts_with((pod_dir(2) / kPodFile).string() + " is damaged"));

  give({});
  EXPECT_TRUE(until([&] { return report.pods.empty() && report.warnings.empty(); }));
}

TEST_F(ReconcilerTest, AnUnlistedPodWithoutARecordIsGoneBeforeAnotherStarts) {
  give({with_gpus(1, 1)});
  text_in(1, "work/seen");
  const pid_t program = pid_in(1);
  node.reset();
  fs::remove(pod_dir(1) / kPodFile);

  restart();
  pause(50ms);
  EXPECT_TRUE(is_alive(program));
  give({with_gpus(2, 1)}, {1});
  ASSERT_TRUE(reaches(2, PodState::Running));
  EXPECT_FALSE(is_alive(program));
  EXPECT_FALSE(is_there(pod_dir(1)));
}

TEST_F(ReconcilerTest, AnUnusedVolumeWithADamagedRecordIsKeptAndWarnedOf) {
  ASSERT_TRUE(make_directory(dir / "volumes/7/data"));
  ASSERT_TRUE(replace_file(dir / "volumes/7/volume.json", ""));
  restart();
  give({});
  EXPECT_TRUE(report.volumes.empty());
  ASSERT_EQ(report.warnings.size(), 1U);
  EXPECT_NE(report.warnings.front().find(R"({"id":7,"deployment":"PROJECT/NAME","replica":N})"), std::string::npos);

  ASSERT_TRUE(replace_file(dir / "volumes/7/volume.json", R"({"id":7,"deployment":"shop/web","replica":2})"));
  restart();
  give({order(1, "ls $VOLUME_DATA", [](PodTemplate& pod) { pod.volumes = {{.name = "data"}}; })});
  EXPECT_EQ(status(1).state, PodState::Running);
  EXPECT_EQ(report.volumes.size(), 1U);
  EXPECT_TRUE(report.warnings.empty());
}

TEST_F(ReconcilerTest, TheNamesThatASpecMayHoldAreTheOnesThatRun) {
  give({order(1, "[ -d a..b -a -d $VOLUME_PG_DATA ] && echo both >seen; exec sleep 60",
              [](PodTemplate& pod) {
                pod.volumes = {{.name = "pg_data"}};
                pod.directories = {"a..b"};
              }),
        order(2, "true", [](PodTemplate& pod) { pod.directories = {"a/../../b"}; })});
  EXPECT_EQ(text_in(1, "work/seen"), "both");
  EXPECT_EQ(status(2).reason, R"("a/../../b" is not within the working directory)");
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
