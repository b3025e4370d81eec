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
};

struct Sample {
  /// Since the last sample.
  Duration elapsed{};
  /// With the pods' use.
  Resources machine;
  std::vector<PodSample> pods;
};

/// A moving average, in whole steps, that holds still while the truth wavers around the edge of one.
class Gauge {
 public:
  std::int64_t update(std::int64_t amount, Duration elapsed, std::int64_t step);

 private:
  double average_ = -1;
  std::int64_t shown_ = 0;
};

class Usage {
 public:
  /// Other programs do not count against the resources whose capacity is a budget for pods.
  explicit Usage(std::set<Dimension> budgets = {}) : budgets_(std::move(budgets)) {}

  /// Without its sequence.
  [[nodiscard]] Heartbeat update(const Sample& sample);

 private:
  using Gauges = std::array<Gauge, kDimensions.size()>;

  [[nodiscard]] std::int64_t uncovered(const Sample& sample, Dimension dimension) const;

  std::set<Dimension> budgets_;
  Gauges node_;
  std::map<PodId, Gauges> pods_;
};

}  // namespace berth::agent
