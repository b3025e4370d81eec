// Spreads three replicas over three racks, and says why each went where it did.

#include <iostream>
#include <vector>

#include "placement/plan.h"

int main() {
  constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;

  berth::Fleet fleet;
  const auto add_node = [&](const char* name, const char* rack, std::int64_t cores) {
    berth::Machine machine;
    machine.name = name;
    machine.labels["rack"] = rack;
    machine.capacity.cpu = berth::Millicores{cores * 1000};
    machine.capacity.memory = berth::Bytes{16 * kGibibyte};
    fleet.add(machine);
  };
  add_node("a-large", "a", 16);
  add_node("a-medium", "a", 8);
  add_node("b-small", "b", 4);
  add_node("c-tiny", "c", 2);

  berth::Spec web;
  web.name = "web";
  web.replicas = 3;
  web.pod.resources.cpu = berth::Millicores{500};
  web.pod.resources.memory = berth::Bytes{kGibibyte};
  web.rules.spreads.emplace_back().attribute = "rack";

  const berth::Plan plan = berth::place(fleet, std::vector{web}, {.explain = true});
  for (std::size_t i = 0; i < plan.placed.size(); ++i) {
    std::cout << "replica " << plan.placed[i].replica << " on " << fleet[plan.placed[i].node].name << ": "
              << berth::kRuleLines[plan.explanations[i].line] << '\n';
  }
  for (const auto& pending : plan.pending) std::cerr << pending.shortage.message << '\n';
  return plan.pending.empty() ? 0 : 1;
}
