#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "faults/generator.h"
#include "faults/trial.h"

namespace berth::test {
namespace {

#ifdef NDEBUG
constexpr int kSeeds = 500;
#else
constexpr int kSeeds = 40;
#endif

TEST(Faults, GeneratedClustersStaySafeAndSettle) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    EXPECT_EQ(run_trial({"scenario", generate_scenario(seed)}, seed, Ending::Settled), std::nullopt) << "seed " << seed;
  }
}

std::set<std::string> scenario_files() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(BERTH_SCENARIO_DIR)) names.insert(entry.path().stem());
  return names;
}

class ScenarioFile : public testing::TestWithParam<std::string> {};

// A file that the generator made is called `seed_N_...`, and is played with that seed and checked to the end.
TEST_P(ScenarioFile, Holds) {
  auto source = Source::read(BERTH_SCENARIO_DIR "/" + GetParam() + ".yaml");
  ASSERT_TRUE(source);
  const bool generated = GetParam().starts_with("seed_");
  ASSERT_TRUE(generated || source->text.find("expect") != std::string::npos);
  const std::uint64_t seed = generated ? std::stoull(GetParam().substr(5)) : 0;
  EXPECT_EQ(run_trial(std::move(*source), seed, generated ? Ending::Settled : Ending::Any), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Scenarios, ScenarioFile, testing::ValuesIn(scenario_files()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace berth::test
