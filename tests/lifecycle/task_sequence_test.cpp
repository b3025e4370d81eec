#include "model/tasks.h"
#include "script.h"

namespace berth::lifecycle {
namespace {

class TasksOfAPod : public ScriptTest {
 protected:
  TasksOfAPod() { only_starts_and_stops = true; }

  Task& add(const char* name, When when, RestartPolicy restart) {
    return spec(1).tasks.emplace_back(Task{name, when, {.restart = restart}, /*inherits=*/true});
  }
  void add_one_of_each() {
    add("warm", When::Before, RestartPolicy::OnFailure);
    add("ship", When::Beside, RestartPolicy::Always);
    add("tidy", When::After, RestartPolicy::Never);
  }
  void make_batch() {
    order(1).kind = Kind::Batch;
    spec(1).restart = RestartPolicy::OnFailure;
  }
};

constexpr std::string_view kUntilAllRun = R"(
    assign 1       -> launch 1.1
    started 1.1
    succeeded 1.1  -> launch 1.2
    started 1.2    -> launch 1
    started 1
    healthy 1)";

TEST_F(TasksOfAPod, StartInOrderAndStopInOrder) {
  add_one_of_each();
  play(kUntilAllRun);
  play(R"(
    status 1           -> Running, "task ship is not healthy yet"
    healthy 1.2
    status 1           -> Running, healthy
    assign stopping 1  -> terminate 1
    succeeded 1        -> terminate 1.2
    failed 1.2         -> launch 1.3
    started 1.3
    status 1           -> Stopping
    succeeded 1.3      -> remove 1.1, remove 1.2, remove 1.3, remove 1)");
}

TEST_F(TasksOfAPod, ANewAgentCarriesOnAtEachStep) {
  add_one_of_each();
  play(R"(
    assign 1           -> launch 1.1
    new_agent
    assign 1
    succeeded 1.1      -> launch 1.2
    new_agent
    assign 1           -> launch 1
    assign stopping 1  -> terminate 1
    new_agent          -> terminate 1
    succeeded 1        -> terminate 1.2
    succeeded 1.2
    assign stopping 1  -> launch 1.3
    new_agent          -> terminate 1, terminate 1.2
    succeeded 1
    succeeded 1.2
    succeeded 1.3      -> remove 1.1, remove 1.2, remove 1.3, remove 1)");
}

TEST_F(TasksOfAPod, EachIsRestartedByItselfAndItsCrashesAreThePods) {
  add_one_of_each();
  play(kUntilAllRun);
  play(R"(
    failed 1.2
    status 1    -> Restarting, crash 1, "task ship: failed"
    wait 1s     -> launch 1.2
    started 1.2
    healthy 1.2
    failed 1
    wait 1s     -> launch 1)");
}

TEST_F(TasksOfAPod, ABatchEndsWithItsMainProgramOnceTheLastTaskHasRun) {
  make_batch();
  add_one_of_each();
  play(kUntilAllRun);
  play(R"(
    succeeded 1    -> terminate 1.2
    failed 1.2     -> launch 1.3
    started 1.3
    status 1       -> Running, "task tidy is running"
    succeeded 1.3
    status 1       -> Succeeded, "succeeded"
    assign         -> remove 1.1, remove 1.2, remove 1.3, remove 1)");
}

TEST_F(TasksOfAPod, ABatchWaitsForAnAwaitedTaskAndFailsWithIt) {
  make_batch();
  add("other", When::Beside, RestartPolicy::Never).awaited = true;
  play(R"(
    assign 1     -> launch 1.1
    started 1.1  -> launch 1
    succeeded 1
    status 1     -> Running, "task other is running"
    failed 1.1
    status 1     -> Failed, "task other: failed")");
}

TEST_F(TasksOfAPod, AFirstTaskThatFailsForGoodFailsThePodAndTheMainProgramNeverRuns) {
  add("warm", When::Before, RestartPolicy::Never);
  play(R"(
    assign 1    -> launch 1.1
    failed 1.1
    status 1    -> Failed, crash 1, "task warm: failed")");
}

TEST_F(TasksOfAPod, ALastTaskThatHangsIsStoppedAtItsTimeLimit) {
  add("tidy", When::After, RestartPolicy::OnFailure);
  play(R"(
    assign 1           -> launch 1
    assign stopping 1  -> terminate 1
    succeeded 1        -> launch 1.1
    wait 5m            -> terminate 1.1
    failed 1.1         -> remove 1.1, remove 1)");
}

TEST_F(TasksOfAPod, ContainersAreRestartedWhenTheHolderOfTheirNetworkEnds) {
  spec(1).image = "app";
  add("ship", When::Beside, RestartPolicy::Always);
  play(R"(
    assign 1       -> launch 1.255
    started 1.255  -> launch 1.1
    started 1.1    -> launch 1
    started 1
    failed 1.255   -> terminate 1, terminate 1.1, launch 1.255
    failed 1
    failed 1.1
    started 1.255  -> launch 1, launch 1.1
    started 1
    started 1.1
    status 1       -> Running, 3 restarts)");
}

TEST(PeakRequest, IsTheMostThatRunsAtOnce) {
  const auto task = [](When when, std::int64_t cpu, std::int64_t memory) {
    return Task{"t", when, {.resources = {{cpu}, {memory}}}};
  };
  const PodTemplate pod{.resources = {{100}, {10}},
                        .tasks = {task(When::Beside, 1, 1), task(When::Before, 500, 2), task(When::Beside, 2, 4),
                                  task(When::After, 400, 12)}};
  EXPECT_EQ(peak_request(pod), (Resources{{501}, {15}}));
}

}  // namespace
}  // namespace berth::lifecycle
