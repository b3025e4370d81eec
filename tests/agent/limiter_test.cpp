#include "agent/drivers/process/limiter.h"

#include <gmock/gmock.h>

#include "agent/drivers/process/cgroup.h"
#include "os/directories.h"
#include "os/whole_file.h"
#include "scratch_dir.h"

namespace berth::agent {
namespace {

/// Plain directories stand in for /proc/self and cgroupfs. They show what is written where, and not that a kernel
/// takes it. `tests/e2e/test_processes.py` tries the real cgroups of the machine.
class PodLimits : public InScratchDir {
 protected:
  void start_in(const std::string& cgroup) {
    put(self / "cgroup", fmt::format("0::{}\n", cgroup));
    put(self / "mountinfo", fmt::format("30 23 0:26 / {}/fs rw shared:4 - cgroup2 cgroup2 rw\n", dir.string()));
    put(unit / "cgroup.type", "domain\n");
    put(unit / "cgroup.controllers", "cpuset cpu memory pids\n");
    put(unit / "cgroup.subtree_control", "");
    put(unit / "cgroup.procs", fmt::format("{}\n", getpid()));
    put(unit / "berth-agent/cgroup.procs", "");
    // With the files that a kernel would give it.
    for (const char* file : {"memory.max", "memory.swap.max", "cpu.max"}) put(running / file, "max");
    ASSERT_TRUE(make_directory(pod));
    ASSERT_TRUE(Cgroup::record(pod, {running}));
  }

  fs::path self = dir / "self";
  fs::path pod = dir / "pods/web-1";
  fs::path unit = dir / "fs/berth.service";
  fs::path running = unit / "berth-pod-web-1-0";
  Launch launch{.cpu_limit = {1500}, .memory_limit = {64 << 20}};
};

TEST_F(PodLimits, FindTheHierarchyOfEachController) {
  put(self / "cgroup", "4:memory:/box/a:b\n2:cpuset:/x\n1:cpu,cpuacct:/\n0::/u\n");
  put(self / "mountinfo",
      "1 0 0:1 / /v2 rw - cgroup2 cgroup2 rw\n"
      "2 0 0:2 / /cpuset rw - cgroup cgroup rw,cpuset\n"
      "3 0 0:3 / /cpu rw shared:1 - cgroup cgroup rw,cpu,cpuacct\n"
      "4 0 0:4 /other /elsewhere rw - cgroup cgroup rw,memory\n"
      "5 0 0:4 /box /memory rw - cgroup cgroup rw,memory\n");
  EXPECT_EQ(own_cgroup(self, "cpu").value().directory, "/cpu");
  EXPECT_EQ(own_cgroup(self, "memory").value().directory, "/memory/a:b");
  EXPECT_EQ(own_cgroup(self, "pids").value().directory, "/v2/u");
  EXPECT_FALSE(own_cgroup(dir, "cpu"));
}

TEST_F(PodLimits, InV2MoveTheAgentAsideAndShareOneCgroup) {
  start_in("/berth.service");
  Limiter limiter(self, CgroupOrigin::Unmanaged);
  limiter.prepare(pod, launch);
  EXPECT_EQ(read_file(unit / "berth-agent/cgroup.procs"), std::to_string(getpid()));
  EXPECT_EQ(read_file(unit / "cgroup.subtree_control"), "+cpu");
  const std::vector<fs::path> made = Cgroup::of(pod).directories();
  ASSERT_EQ(made.size(), 1U);
  EXPECT_EQ(made.front().parent_path(), unit);
  EXPECT_TRUE(Cgroup::of(pod).remove());
  EXPECT_FALSE(is_there(made.front()));
}

TEST_F(PodLimits, InV2AreGivenBackToAServiceAndRenewedByTheNextAgent) {
  start_in("/berth.service");
  Limiter(self, CgroupOrigin::Unmanaged).renew(pod, launch);
  EXPECT_EQ(read_file(running / "memory.max"), "67108864");
  EXPECT_EQ(read_file(running / "memory.swap.max"), "0");
  EXPECT_EQ(read_file(running / "cpu.max"), "150000 100000");
  EXPECT_EQ(read_file(unit / "cgroup.subtree_control"), "-memory -cpu");
}

TEST_F(PodLimits, InV2StayWhereTheAgentStartsInItsOwnCgroup) {
  start_in("/berth.service/berth-agent");
  put(unit / "cgroup.subtree_control", "cpu memory\n");
  Limiter(self, CgroupOrigin::Unmanaged).renew(pod, {.cpu_limit = {1}});
  EXPECT_EQ(read_file(running / "cpu.max"), "1000 100000");
  EXPECT_EQ(read_file(running / "memory.max"), "max");
  EXPECT_EQ(read_file(unit / "cgroup.subtree_control"), "cpu memory\n");
}

TEST_F(PodLimits, TouchNothingWithoutTheControllers) {
  start_in("/berth.service");
  put(unit / "cgroup.controllers", "pids\n");
  Limiter(self, CgroupOrigin::Unmanaged).prepare(pod, launch);
  EXPECT_TRUE(Cgroup::of(pod).directories().empty());
  EXPECT_EQ(read_file(unit / "berth-agent/cgroup.procs"), "");
}

TEST_F(PodLimits, TouchNoCgroupThatWasNotGiven) {
  start_in("/berth.service");
  EXPECT_THAT(Limiter(self, CgroupOrigin::OtherUnit).take_warning(), testing::HasSubstr("is not delegated to Berth"));
  put(unit / "cgroup.procs", "1\n");
  EXPECT_THAT(Limiter(self, CgroupOrigin::Unmanaged).take_warning(), testing::HasSubstr("holds other programs too"));
  for (const CgroupOrigin origin : {CgroupOrigin::OtherUnit, CgroupOrigin::Unmanaged})
    Limiter(self, origin).prepare(pod, launch);
  EXPECT_EQ(read_file(unit / "berth-agent/cgroup.procs"), "");
  EXPECT_EQ(read_file(unit / "cgroup.subtree_control"), "");
  EXPECT_EQ(Limiter(self, CgroupOrigin::PodsScope).take_warning(), "");
}

TEST_F(PodLimits, CountKillsForMemory) {
  start_in("/berth.service");
  put(running / "memory.events", "max 9\noom 1\noom_kill 0\n");
  EXPECT_EQ(Cgroup::of(pod).memory_kills(), 0);
  put(running / "memory.events", "max 9\noom 1\noom_kill 12\noom_group_kill 0\n");
  EXPECT_EQ(Cgroup::of(pod).memory_kills(), 12);
  fs::remove(running / "memory.events");
  put(running / "memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 3\n");
  EXPECT_EQ(Cgroup::of(pod).memory_kills(), 3);
}

TEST_F(PodLimits, NeverTakeAnotherCgroupForAPods) {
  start_in("/berth.service");
  ASSERT_TRUE(Cgroup::record(pod, {unit}));
  EXPECT_TRUE(Cgroup::of(pod).directories().empty());
}

}  // namespace
}  // namespace berth::agent
