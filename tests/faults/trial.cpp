#include "faults/trial.h"

#include "faults/invariants.h"
#include "formats/spec/read_scenario.h"

namespace berth::test {

std::optional<std::string> run_trial(Source source, std::uint64_t seed, Ending ending) {
  std::vector<std::string> warnings;
  const auto scenario = read_scenario(std::move(source), BERTH_SCENARIO_DIR, warnings);
  if (!scenario) return scenario.error().message;
  Invariants invariants;
  std::optional<Simulation> simulation;
  try {
    simulation.emplace(*scenario, seed, Kernel::vector(), &invariants);
    simulation->run_until(scenario->end());
    invariants.check_acknowledged(simulation->stored());
    if (ending == Ending::Settled) {
      check_settled(*simulation);
      check_second_rebalance(*simulation);
    }
  } catch (const std::exception& error) {
    return fmt::format("at {}: {}", spell(simulation ? simulation->world().now().time_since_epoch() : Duration{}),
                       error.what());
  }
  for (const Remark& remark : simulation->remarks()) {
    if (remark.type == "expectation_failed")
      return fmt::format("at {}: {}", spell(remark.at.time_since_epoch()), remark.message);
  }
  return std::nullopt;
}

}  // namespace berth::test
