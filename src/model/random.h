#pragma once

#include <cstdint>
#include <random>

namespace berth {

/// Seeded randomness that is the same in every build, which the standard distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From 0 to `bound` - 1.
  std::uint64_t below(std::uint64_t bound) { return engine_() % bound; }
  /// From `low` to `high`, both included.
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool percent(int chance) { return between(0, 99) < chance; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace berth
