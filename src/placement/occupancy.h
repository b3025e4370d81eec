#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "model/resources.h"
#include "model/strategy.h"
#include "placement/gpu_devices.h"

namespace berth {

/// Whether a node takes new pods, or why not.
enum class Availability : std::uint8_t {
  Open,
  NotReady,
  Cordoned,
  /// It takes only the replicas that a volume binds to it, and is not counted among the nodes.
  Master,
  /// No node has this position.
  Absent,
};

/// What one node has and what is taken of it.
struct Occupancy {
  std::string name;
  Availability availability = Availability::Absent;
  Resources capacity;
  Resources reserved;
  Resources used;
  int pods = 0;
  int max_pods = 0;
  /// `max_pods`, or the cluster's limit where that is lower.
  int pod_limit = 0;
  double failure = 0;
  GpuDevices gpus{};

  [[nodiscard]] bool declares(Dimension d) const { return capacity[d] != kUndeclared; }
  [[nodiscard]] std::int64_t free(Dimension d) const {
    return std::max<std::int64_t>(0, capacity[d] - reserved[d] - used[d]);
  }
  [[nodiscard]] std::int64_t free(const std::string& countable) const {
    return std::max<std::int64_t>(0, not_taken(countable) - (countable == "gpu" ? std::ssize(gpus.shared()) : 0));
  }
  [[nodiscard]] std::int64_t not_taken(const std::string& countable) const {
    return capacity.count(countable) - reserved.count(countable) - used.count(countable);
  }
  /// The largest share of a GPU that one device has room for. None while whole GPUs wait for shares to make way.
  [[nodiscard]] int free_share() const {
    const std::int64_t whole = not_taken("gpu") - std::ssize(gpus.shared());
    int most = whole > 0 ? kWholeGpu : 0;
    for (const GpuDevices::Shared& device : gpus.shared()) most = std::max(most, device.free);
    return whole < 0 ? 0 : most;
  }
  /// In thousandths, on all its devices together.
  [[nodiscard]] std::int64_t free_gpu_milli() const {
    std::int64_t sum = free("gpu") * kWholeGpu;
    for (const GpuDevices::Shared& device : gpus.shared()) sum += std::max(0, device.free);
    return sum;
  }
  [[nodiscard]] Resources taken() const {
    Resources sum = reserved;
    sum.add(used);
    return sum;
  }

  /// The terms of the resource score, before any request is taken off.
  [[nodiscard]] Weights terms(const Weights& weights) const {
    Weights result{};
    for (const Dimension d : kDimensions) {
      if (weights[d] == 0 || capacity[d] == 0) continue;
      result[d] = weights[d] * (declares(d) ? static_cast<double>(free(d)) / static_cast<double>(capacity[d]) : 1.0);
    }
    if (pod_limit > 0) result[kLoad] = -weights[kLoad] * pods / pod_limit;
    result[kFailure] = -weights[kFailure] * failure;
    return result;
  }
  /// What each unit of a request takes off the score.
  [[nodiscard]] double cost(const Weights& weights, Dimension d) const {
    return capacity[d] > 0 ? weights[d] / static_cast<double>(capacity[d]) : 0;
  }
};

}  // namespace berth
