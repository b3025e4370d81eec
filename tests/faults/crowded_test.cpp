// Preemption comes to an end on small clusters that are asked for far more than they have.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "faults/trial.h"
#include "model/random.h"

namespace berth::test {
namespace {

#ifdef NDEBUG
constexpr int kCrowdedSeeds = 1000;
#else
constexpr int kCrowdedSeeds = 40;
#endif

/// Four deployments of different priorities, whose rules are about each other.
std::string crowded_scenario(int seed) {
  Random random(seed);
  std::string text = "nodes:\n";
  for (int node = 0, nodes = random.between(1, 3); node < nodes; ++node) {
    const int cores = 2 * random.between(1, 3);
    text += fmt::format("  - {{name: n{}, labels: {{zone: z{}}}, resources: {{cpu: {}, memory: 8g}}}}\n", node,
                        node % 2, cores);
  }
  text += "events:\n";
  for (int number = 0; number < 4; ++number) {
    constexpr std::array kRelations{"near", "near", "away_from", "even_with"};
    const char* relation = kRelations.at(random.below(kRelations.size()));
    const int other = random.between(0, 3);
    const char* attribute = random.percent(50) ? "node" : "zone";
    const std::string rule =
        random.percent(50) ? fmt::format("{{{}: d{}, attribute: {}}}", relation, other, attribute) : "";
    const int replicas = random.between(1, 3);
    const int cores = random.between(1, 3);
    const int priority = 10 + 20 * number + 30 * random.between(0, 1);
    text += fmt::format(
        "  - {{at: {}s, deploy: {{name: d{}, replicas: {}, priority: {}, resources: {{cpu: {}}}, neighbours: "
        "[{}]{}}}}}\n",
        10 * number, number, replicas, priority, cores, rule, random.percent(10) ? ", kind: batch, gang: true" : "");
  }
  return text + "until: 2m\n";
}

TEST(Faults, EvictionsNeverGoRoundInACircle) {
  for (int seed = 0; seed < kCrowdedSeeds; ++seed) {
    const std::string scenario = crowded_scenario(seed);
    EXPECT_EQ(run_trial({"scenario", scenario}, seed, Ending::Any), std::nullopt) << scenario;
  }
}

}  // namespace
}  // namespace berth::test
