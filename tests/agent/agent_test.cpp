#include "agent/logs/rotating_log.h"
#include "agent_fixture.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

using enum PodState;

constexpr const char* kIdle = "exec sleep 60";
/// Ignores SIGTERM, and ends once a file `go` appears.
constexpr const char* kStubborn = "trap '' TERM; echo >ready; until [ -e go ]; do sleep 0.02; done";

void once(PodTemplate& pod) { pod.restart = RestartPolicy::Never; }
void patient(PodTemplate& pod) { pod.stop_grace = 15s; }
void with_volume(PodTemplate& pod) {
  patient(pod);
  pod.volumes = {{.name = "my-data"}, {.name = "tmp", .scratch = true}};
}

using AgentJoining = AgentTest;

TEST_F(AgentJoining, KeepsItsIdAndItsClusterAcrossRestarts) {
  start_agent();
  const Hello first = *hello;
  EXPECT_EQ(first.cluster, "");
  EXPECT_EQ(first.machine.labels.at("kernel.name"), "linux");
  EXPECT_EQ(fs::status(dir).permissions(), fs::perms::owner_all);
  assign({});
  EXPECT_TRUE(until([&] { return heartbeat.has_value(); }));
  start_agent();
  EXPECT_EQ(hello->agent, first.agent);
  EXPECT_EQ(hello->cluster, "c1");
}

TEST_F(AgentJoining, RefusesADirectoryInUseOrOfAnotherFormat) {
  start_agent();
  EXPECT_TRUE(make_agent().error().message.starts_with("another agent"));
  agent.reset();
  ASSERT_TRUE(replace_file(dir / "identity.json", R"({"format": 99})"));
  EXPECT_NE(make_agent().error().message.find("format 99"), std::string::npos);
}

TEST_F(AgentJoining, TriesEachServerInTurn) {
  const auto unready = net::HttpServer::listen(
      loop,
      {.address = {"127.0.0.1", 0}, .on_request = [](const auto& exchange) { exchange->respond({.status = 503}); }});
  servers.insert(servers.begin(), unready.value()->address());
  start_agent();
  EXPECT_FALSE(done);
}

TEST_F(AgentJoining, EndsWhenRefusedAtFirst) {
  denial = {.status = 401, .body = R"({"error": {"code": "unauthorized", "message": "wrong token"}})"};
  agent = make_agent().value();
  ASSERT_TRUE(until([&] { return done.has_value(); }));
  EXPECT_EQ(done->error().message, "wrong token");
}

TEST_F(AgentJoining, OutlastsARefusalWhileItHoldsPods) {
  start_agent();
  assign({order(1, kIdle)});
  start_agent();
  send({.refused = "no"});
  ASSERT_TRUE(until([&] { return attempts == 3; }));
  EXPECT_FALSE(done);
  EXPECT_TRUE(is_alive(pid_in(1)));
}

TEST_F(AgentJoining, IgnoresOlderListsAndOtherClusters) {
  start_agent();
  assign({order(1, kIdle)});
  send({Assignment{"c1", 0}});
  send({Assignment{"c2", 9}});
  hello.reset();
  ASSERT_TRUE(until([&] { return hello.has_value(); }));
  EXPECT_EQ(hello->cluster, "c1");
  EXPECT_EQ(status(1).state, Running);
}

TEST_F(AgentJoining, StopsEverythingAndForgetsTheClusterWhenRemoved) {
  start_agent();
  assign({order(1, kIdle)});
  const pid_t program = pid_in(1);
  send({.removed = true});
  ASSERT_TRUE(until([&] { return done.has_value(); }));
  EXPECT_TRUE(*done);
  EXPECT_FALSE(is_alive(program));
  start_agent();
  EXPECT_EQ(hello->cluster, "");
}

using AgentLogs = AgentTest;

TEST_F(AgentLogs, KeepOnlyTheTwoNewestFiles) {
  for (const char* run : {"aaa", "bbb", "ccc", "d"}) RotatingLog(dir / "log", 4).append(run);
  EXPECT_EQ(read_file(dir / "log.1"), "bbb");
  EXPECT_EQ(read_file(dir / "log"), "cccd");
}

class AgentPods : public AgentTest {
 protected:
  void SetUp() override {
    AgentTest::SetUp();
    start_agent();
  }

  void release(PodId id) { ASSERT_TRUE(replace_file(pod_dir(id) / "work/go", "")); }

  /// Pod 1 is slow to stop, and pod 2 is ordered in its place.
  void expect_to_wait(const std::function<void(PodTemplate&)>& both, const std::vector<PodId>& stopping) {
    assign({order(1, kStubborn, both)});
    text_in(1, "work/ready");
    assign({order(2, kIdle, both)}, stopping);
    pause(50ms);
    EXPECT_EQ(status(1).state, Stopping);
    EXPECT_EQ(status(2).state, Creating);
    release(1);
    EXPECT_TRUE(reaches(2, Running));
  }
};

TEST_F(AgentPods, GetACleanEnvironmentAndNoDescriptors) {
  assign({order(1,
                "echo $MODE $BERTH_POD $BERTH_NODE $BERTH_PROJECT $BERTH_DEPLOYMENT $BERTH_REPLICA $PORT $PORT_80 "
                "$PORT_443 $PWD $USER >&2; exec sleep 60",
                [](PodTemplate& pod) {
                  pod.env["MODE"] = "fast";
                  pod.ports = {{443, 8443}, {80}};
                })});
  EXPECT_EQ(text_in(1, "output.log"),
            fmt::format("fast web-1 n1 shop web 2 8443 {} 8443 {}/work", status(1).ports.at(80), pod_dir(1).string()));
  EXPECT_TRUE(until([&] { return entries_of(fmt::format("/proc/{}/fd", pid_in(1))).size() == 3; }));
}

TEST_F(AgentPods, SayHowTheyEnded) {
  const auto running = [](const std::string& command, const std::string& user) {
    return [=](PodTemplate& pod) { pod = {.command = {command}, .user = user, .restart = RestartPolicy::Never}; };
  };
  assign({order(1, "exit 3", once), order(2, "kill -USR1 $$", once), order(3, "", running("/missing", "")),
          order(4, "", running("true", "no-such-user")), order(5, "true", once)});
  for (const PodId id : {1, 2, 3, 4}) ASSERT_TRUE(reaches(id, Failed));
  EXPECT_TRUE(reaches(5, Succeeded));
  EXPECT_EQ(status(1).reason, "exited with status 3");
  EXPECT_EQ(status(2).reason, "killed by SIGUSR1");
  EXPECT_EQ(status(3).reason, "cannot start \"/missing\": No such file or directory");
  EXPECT_EQ(status(4).reason, "there is no user \"no-such-user\" on this node");
}

TEST_F(AgentPods, RunAsTheirUserOrNotAtAll) {
  assign({order(1, "touch $VOLUME_MY_DATA/a $HOME/b && id -un", [](PodTemplate& pod) {
    with_volume(pod);
    once(pod);
    pod.user = "daemon";
  })});
  ASSERT_TRUE(reaches(1, geteuid() == 0 ? Succeeded : Failed));
  if (geteuid() == 0) {
    EXPECT_EQ(text_in(1, "output.log"), "daemon");
  }
}

TEST_F(AgentPods, WithAnUnsafeNameFailAndTouchNothing) {
  PodOrder odd = order(1, kIdle);
  odd.name = "../web";
  assign({odd, order(2, kIdle, [](PodTemplate& pod) { pod.volumes = {{.name = ".."}}; }), {.id = 3, .name = "empty"}});
  for (const PodId id : {1, 2, 3}) EXPECT_EQ(status(id).state, Failed);
  EXPECT_TRUE(entries_of(dir / "pods").empty());
  EXPECT_TRUE(entries_of(dir / "volumes").empty());
}

TEST_F(AgentPods, RestartOnTheSamePortWhileTheServerIsAway) {
  assign({order(1, "[ -e first ] && { echo $PORT >second; exec sleep 60; }; echo $PORT >first; exit 1",
                [](PodTemplate& pod) { pod.ports = {{80}}; })});
  denial = {.status = 503};
  socket.reset();
  EXPECT_EQ(text_in(1, "work/second"), text_in(1, "work/first"));
  denial.reset();
  start_agent();
  EXPECT_EQ(status(1).restarts, 1);
  EXPECT_EQ(status(1).crashes.total, 1);
}

TEST_F(AgentPods, WaitOutAnInheritedBackoff) {
  PodOrder heir = order(1, kIdle);
  heir.inherited = {1, 1};
  assign({heir});
  EXPECT_EQ(status(1).state, CrashLoopBackoff);
  EXPECT_TRUE(reaches(1, Running));
}

TEST_F(AgentPods, LeaveNothingBehindButTheirLog) {
  assign({order(1, "trap '' TERM; echo hello; setsid sh -c 'sleep 60 & echo $! >orphan'; sleep 60")});
  const std::vector<pid_t> processes{pid_in(1, "work/orphan"), pid_in(1)};
  const pid_t shim = pid_in(1, "shim.pid");
  assign({});
  EXPECT_EQ(status(1).state, Stopping);
  ASSERT_TRUE(reaches(1, Stopped));
  EXPECT_EQ(std::ranges::count_if(processes, is_alive), 0);
  EXPECT_TRUE(until([&] { return !is_alive(shim); }));
  EXPECT_FALSE(is_there(pod_dir(1)));
  EXPECT_EQ(read_file(dir / "logs/web-1/output.log"), "hello\n");
}

TEST_F(AgentPods, GiveTheWholeGroupItsGrace) {
  assign({order(
      1, "(trap 'sleep 0.1; echo tidy; exit' TERM; echo >ready; while :; do sleep 0.02; done) 2>/dev/null & wait",
      patient)});
  text_in(1, "work/ready");
  assign({});
  ASSERT_TRUE(reaches(1, Stopped));
  EXPECT_EQ(read_file(dir / "logs/web-1/output.log"), "tidy\n");
}

TEST_F(AgentPods, WaitForOneWhoseRoomWasGivenAway) { expect_to_wait(patient, {}); }

TEST_F(AgentPods, WaitForTheirVolume) { expect_to_wait(with_volume, {1}); }

TEST_F(AgentPods, WaitForTheirFixedPort) {
  expect_to_wait(
      [](PodTemplate& pod) {
        patient(pod);
        pod.ports = {{80, 8080}};
      },
      {1});
}

TEST_F(AgentPods, DoNotWaitForOneWhoseRoomIsReserved) {
  assign({order(1, kStubborn)});
  assign({order(2, kIdle)}, {1});
  EXPECT_EQ(status(2).state, Running);
}

TEST_F(AgentPods, ListedAgainWhileStoppingStartAfresh) {
  const PodOrder pod = order(1, kStubborn);
  assign({pod});
  text_in(1, "work/ready");
  const pid_t first = pid_in(1);
  assign({});
  assign({pod});
  ASSERT_TRUE(until([&] { return !is_alive(first) && status(1).state == Running; }));
  EXPECT_EQ(status(1).restarts, 0);
}

TEST_F(AgentPods, AreAdoptedByTheNextAgent) {
  const std::vector<PodOrder> orders{order(1, kIdle), order(2, std::string(kStubborn) + "; exit 4", once)};
  assign(orders);
  ASSERT_TRUE(until([&] { return status(1).healthy; }));
  const pid_t program = pid_in(1);
  const pid_t shim = pid_in(2, "shim.pid");
  agent.reset();
  release(2);
  ASSERT_TRUE(until([&] { return !is_alive(shim); }));

  start_agent();
  EXPECT_EQ(status(2).reason, "exited with status 4");
  start_agent();
  assign(orders);
  EXPECT_EQ(status(1), (PodStatus{.id = 1, .state = Running, .healthy = true}));
  EXPECT_EQ(pid_in(1), program);
  EXPECT_EQ(status(2).state, Failed);
  EXPECT_EQ(status(2).crashes.total, 1);
}

TEST_F(AgentPods, LostWithTheMachineStartAgainOnlyIfListed) {
  const PodOrder pod = order(1, "setsid sleep 60 & echo $! >child; wait");
  assign({pod});
  const pid_t child = pid_in(1, "work/child");
  const pid_t shim = pid_in(1, "shim.pid");
  agent.reset();
  kill(shim, SIGKILL);
  ASSERT_TRUE(until([&] { return !is_alive(shim); }));

  start_agent();
  ASSERT_TRUE(reaches(1, Creating));
  EXPECT_TRUE(until([&] { return !is_alive(child); }));
  assign({pod});
  EXPECT_EQ(status(1).state, Running);
  EXPECT_EQ(status(1).crashes.total, 0);
}

TEST_F(AgentPods, NeverRunTwiceWhenOnlyTheShimIsKilled) {
  assign({order(1, "env -i sleep 60 & echo $! >child; wait")});
  const std::vector<pid_t> processes{pid_in(1, "work/child"), pid_in(1)};
  kill(pid_in(1, "shim.pid"), SIGKILL);
  ASSERT_TRUE(reaches(1, Restarting));
  EXPECT_EQ(std::ranges::count_if(processes, is_alive), 0);
}

TEST_F(AgentPods, KeepTheirVolumeUntilItIsDeletedAndUnused) {
  const PodOrder pod = order(1, "echo kept >$VOLUME_MY_DATA/file; echo >$VOLUME_TMP/file; exec sleep 60", with_volume);
  assign({pod}, {}, {7});
  text_in(1, "scratch/tmp/file");
  assign({});
  ASSERT_TRUE(reaches(1, Stopped));
  start_agent();
  EXPECT_EQ(report.volumes, (std::vector<Volume>{{7, "shop/web", 2, {"my-data"}, "", VolumeState::Present}}));
  EXPECT_EQ(read_file(dir / "volumes/7/my-data/file"), "kept\n");
  assign({}, {}, {7});
  EXPECT_TRUE(report.volumes.empty());
  EXPECT_FALSE(is_there(dir / "volumes/7"));
}

TEST_F(AgentPods, CrashWhenACheckThatHasPassedKeepsFailing) {
  assign({order(1, kIdle, [](PodTemplate& pod) {
    pod.healthcheck = {.command = {"test", "-e", "go"}, .interval = 20ms};
  })});
  ASSERT_TRUE(until([&] { return status(1).unpassed_check.ends_with("exited with status 1"); }));
  pause(250ms);
  EXPECT_EQ(status(1), (PodStatus{.id = 1, .state = Running, .unpassed_check = status(1).unpassed_check}));
  release(1);
  ASSERT_TRUE(until([&] { return status(1).healthy; }));
  fs::remove(pod_dir(1) / "work/go");
  ASSERT_TRUE(reaches(1, Restarting));
  EXPECT_EQ(status(1).reason, "failed its health check: exited with status 1");
}

TEST_F(AgentPods, CrashWhenACheckHangsPastTheStartPeriod) {
  assign({order(1, kIdle, [](PodTemplate& pod) {
    pod.healthcheck = {.command = {"sleep", "60"}, .interval = 10ms, .timeout = 20ms, .start_period = 50ms};
  })});
  ASSERT_TRUE(reaches(1, Restarting));
  EXPECT_EQ(status(1).reason, "failed its health check: it took too long");
}

TEST_F(AgentPods, AreCheckedOverHttpAndTcp) {
  int answer = 302;
  const auto respond = [&](const auto& exchange) {
    exchange->respond({.status = net::target_of(exchange->request()) == "/up/?deep=1" ? answer : 404});
  };
  const auto listen = [&] {
    return net::HttpServer::listen(loop, {.address = {"127.0.0.1", 0}, .on_request = respond}).value();
  };
  const auto http_site = listen();
  auto site = listen();
  const auto checked = [&](PodId id, int port, const HealthCheck& check) {
    return order(id, kIdle, [&](PodTemplate& pod) {
      pod.ports = {{80, port}};
      pod.healthcheck = check;
    });
  };
  assign({checked(1, http_site->address().port, {.path = "/up/?deep=1", .interval = 20ms}),
          checked(2, site->address().port, {.tcp = true, .interval = 20ms})});
  ASSERT_TRUE(until([&] { return status(1).healthy && status(2).healthy; }));
  answer = 500;
  ASSERT_TRUE(reaches(1, Restarting));
  EXPECT_EQ(status(1).reason, "failed its health check: HTTP status 500");
  site.reset();
  EXPECT_TRUE(reaches(2, Restarting));
}

TEST_F(AgentPods, AboveTheirRequestShowInHeartbeats) {
  assign({order(1, "(while :; do :; done) & wait"), order(2, kIdle)});
  ASSERT_TRUE(until([&] { return heartbeat && !heartbeat->above_request.empty(); }));
  EXPECT_EQ(heartbeat->above_request.size(), 1U);
  EXPECT_EQ(heartbeat->above_request.front().id, 1U);
}

}  // namespace
}  // namespace berth::agent
