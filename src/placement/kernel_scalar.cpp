#include <algorithm>

#include "placement/kernel.h"
#include "placement/node_set.h"

namespace berth {
namespace {

std::uint64_t score_block(const Probe& probe, std::size_t first, Bar bar, double* scores) {
  std::uint64_t passed = 0;
  for (std::size_t i = 0; i < kBlock; ++i) {
    const std::size_t node = first + i;
    scores[i] = probe.score(node);
    const auto met = [&](const Term& need) { return need.column[node] >= need.amount; };
    if (bar.beaten_by(scores[i], probe.order[node]) && std::ranges::all_of(probe.needs, met)) {
      passed |= std::uint64_t{1} << i;
    }
  }
  return passed;
}

double least(const double* block) { return *std::min_element(block, block + kBlock); }
double greatest(const double* block) { return *std::max_element(block, block + kBlock); }

}  // namespace

double Probe::score(std::size_t node) const {
  double total = base[node];
  for (const Term& cost : costs) total -= cost.column[node] * cost.amount;
  return total;
}

Kernel Kernel::scalar() { return {"scalar", berth::score_block, berth::least, berth::greatest}; }

}  // namespace berth
