#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "model/protocol.h"

// Turns measurements into the figures of a heartbeat. It reads nothing itself.
namespace berth::agent {

struct PodSample {
  PodId id = 0;
  Resources request;
  Resources use;
  /// Whether its main program was read at both ends of the sample, so that `use` has a true rate.
  bool is_measured = false;
};

struct Sample {
  /// Since the last sample.
  Duration elapsed{};
  /// The whole machine's use, pods included.
  Resources machine;
  std::vector<PodSample> pods;
};

/// A moving average, rounded to whole steps. It has hysteresis, so that a value near the edge of a step does not flip
/// back and forth.
class Gauge {
 public:
  std::int64_t update(std::int64_t amount, Duration elapsed, std::int64_t step);

 private:
  double average_ = -1;
  std::int64_t shown_ = 0;
};

/// Smooths successive samples, and works out the use that no request covers.
class Usage {
 public:
  /// In the dimensions of `budgets` the capacity is for pods alone, so other programs' use is not reported.
  explicit Usage(std::set<Dimension> budgets = {}) : budgets_(std::move(budgets)) {}

  /// The caller fills in the sequence.
  [[nodiscard]] Heartbeat update(const Sample& sample);

 private:
  using Gauges = std::array<Gauge, kDimensions.size()>;

  [[nodiscard]] std::int64_t uncovered(const Sample& sample, Dimension dimension) const;

  std::set<Dimension> budgets_;
  Gauges node_;
  std::map<PodId, Gauges> pods_;
};

}  // namespace berth::agent
