#include "agent/drivers/process/process_run.h"

#include "../net/run_until.h"
#include "agent/drivers/process/process_driver.h"
#include "scratch_dir.h"

namespace berth::agent {
namespace {

using ProcessRuns = InScratchDir;

TEST_F(ProcessRuns, CountChildrenThatAreKilledForMemoryEvenAtTheEnd) {
  net::Loop loop;
  const std::unique_ptr<PodDriver> driver = make_process_driver(loop);
  // The ulimit protects the machine in case the cgroup's limit does not work.
  const Launch launch{.command = {"/bin/sh", "-c", "ulimit -v 1000000; tail /dev/zero; tail /dev/zero; true"},
                      .work_dir = dir,
                      .memory_limit = {32 << 20}};
  std::optional<Ending> ending;
  const auto run = driver->start(dir, launch, [&](const Ending& ended) { ending = ended; }).value();
  const std::vector<fs::path> cgroups = Cgroup::of(dir).directories();

  ASSERT_TRUE(net::run_until(loop, [&] { return ending.has_value(); }));

  if (cgroups.empty()) GTEST_SKIP() << "this machine gives no cgroups";
  EXPECT_EQ(ending->outcome, Outcome::Succeeded);
  EXPECT_EQ(run->memory_kills(), 2);
  EXPECT_FALSE(is_there(cgroups.front()));
}

}  // namespace
}  // namespace berth::agent
