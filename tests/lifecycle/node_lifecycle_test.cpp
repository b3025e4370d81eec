#include "script.h"

namespace berth::lifecycle {
namespace {

using LifecycleOfANode = ScriptTest;

/// Pod 2 is assigned in place of pod 1, whose room is kept.
constexpr std::string_view kSecondWaitsForFirst = R"(
    assign 1             -> add 1, launch 1
    assign 2 stopping 1  -> cancel_timer 1, stop_checks 1, save 1, terminate 1, add 2
    failed 1             -> stop_checks 1, remove 1, launch 2)";

TEST_F(LifecycleOfANode, StartsAPodBesideOneWhoseRoomIsKept) {
  spec(1).ports = spec(2).ports = {{80}};
  play(R"(
    assign 1             -> add 1, launch 1
    assign 2 stopping 1  -> cancel_timer 1, stop_checks 1, save 1, terminate 1, add 2, launch 2)");
}

TEST_F(LifecycleOfANode, StartsNothingUntilAPodWhoseRoomWasGivenAwayIsGone) {
  play(R"(
    assign 1  -> add 1, launch 1
    assign 2  -> cancel_timer 1, stop_checks 1, save 1, terminate 1, add 2
    failed 1  -> stop_checks 1, remove 1, launch 2)");
}

TEST_F(LifecycleOfANode, GivesAVolumeToOnePodAtATime) {
  order(1).volume = order(2).volume = 7;
  play(kSecondWaitsForFirst);
}

TEST_F(LifecycleOfANode, GivesAFixedPortToOnePodAtATime) {
  spec(1).ports = spec(2).ports = {{80, 8080}};
  play(kSecondWaitsForFirst);
}

TEST_F(LifecycleOfANode, WaitsForAFixedPortThatAnotherPodDrew) {
  spec(1).ports = {{80}};
  spec(2).ports = {{80, 20000}};
  play(kSecondWaitsForFirst);
}

TEST_F(LifecycleOfANode, LeavesARunningPodThePortThatItDrewAndHasTheOneThatFixesItWait) {
  order(1).name = "web-1";
  spec(1).ports = {{80}};
  spec(1).restart = RestartPolicy::OnFailure;
  spec(2).ports = {{80, 20000}};
  play(R"(
    assign 1     -> add 1, launch 1
    assign 1 2   -> add 2
    status 2     -> Creating, "waits for host port 20000, which web-1 holds"
    succeeded 1  -> stop_checks 1, save 1
    assign 1 2   -> launch 2)");
}

TEST_F(LifecycleOfANode, StartsOnlyOneOfTwoPodsThatFixOnePort) {
  spec(1).ports = spec(2).ports = {{80, 8080}};
  play("assign 1 2  -> add 1, add 2, launch 1");
}

TEST_F(LifecycleOfANode, StartsAfreshAPodThatIsAssignedAgainWhileItStops) {
  play(R"(
    assign 1    -> add 1, launch 1
    assign      -> cancel_timer 1, stop_checks 1, save 1, terminate 1
    assign 2 1  -> add 2, launch 2
    status 1    -> Creating
    failed 1    -> stop_checks 1, remove 1, add 1, launch 1
    status 1    -> Running)");
}

TEST_F(LifecycleOfANode, DeletesAVolumeOnceNoPodUsesIt) {
  order(1).volume = 7;
  play(R"(
    assign 1 delete 7 8  -> add 1, delete_volume 8, launch 1
    assign delete 7      -> cancel_timer 1, stop_checks 1, save 1, terminate 1
    failed 1             -> stop_checks 1, remove 1, delete_volume 7)");
}

TEST_F(LifecycleOfANode, LaunchesInBatches) {
  starts_per_turn = 2;
  play("assign 1 2 3  -> add 1, add 2, add 3, launch 1, launch 2, launch 3");

  NodeLifecycle other;
  other.assign({.run = node.orders()});
  ASSERT_EQ(other.reconcile({}).size(), 3U);
  EXPECT_EQ(std::ranges::count(other.start_ready({}, 2), Effect::Type::Launch, &Effect::type), 2);
}

TEST_F(LifecycleOfANode, HandsOutAGpuOnceItsHolderHasFinished) {
  node = NodeLifecycle({.gpus = {{"a", "b", "c"}}});
  spec(1).resources.countable["gpu"] = spec(2).resources.countable["gpu"] = 2;
  spec(3).resources.countable["gpu"] = 1;
  spec(1).restart = RestartPolicy::Never;
  play(R"(
    assign 1 2 3  -> add 1, add 2, add 3, launch 1, launch 3
    status 2      -> Creating, "waits for 2 free GPUs"
    succeeded 1   -> stop_checks 1, save 1, launch 2)");
  EXPECT_EQ(stored(2).gpus, (std::vector<std::string>{"a", "b"}));
  EXPECT_EQ(stored(3).gpus, std::vector<std::string>{"c"});
}

TEST_F(LifecycleOfANode, WaitsForASecretAndStoresEachNewValue) {
  spec(1).secrets = {"KEY"};
  play(R"(
    assign 1  -> add 1
    status 1  -> Creating, "waits for the secret KEY")");
  order(1).secrets = {{"KEY", "one"}, {"OTHER", "x"}};
  play("assign 1  -> launch 1");
  order(1).secrets = {{"KEY", "two"}};
  play("assign 1  -> save 1");
  order(1).secrets = {};
  play("assign 1");
  EXPECT_EQ(stored(1).order.secrets, (std::map<std::string, std::string>{{"KEY", "two"}}));
  EXPECT_TRUE(node.orders().at(0).secrets.empty());
}

TEST_F(LifecycleOfANode, ReportsARefusedOrderAsFailedWhileItIsAssigned) {
  node = NodeLifecycle({.check_order = [](const PodOrder& /*order*/, const NodeLifecycle::Pods& pods) {
    return pods.empty() ? Result<>() : invalid("one is enough");
  }});
  play(R"(
    assign 1 2  -> add 1, launch 1
    status 2    -> Failed, "one is enough"
    assign 1
    status 2    -> absent)");
}

}  // namespace
}  // namespace berth::lifecycle
