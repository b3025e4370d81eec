#pragma once

#include <memory>
#include <span>
#include <string>

#include "control/state/cluster.h"

namespace berth {

/// The counters, gauges and histograms that `/metrics` serves.
class Metrics {
 public:
  Metrics();
  ~Metrics();
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;

  void observe(std::span<const DecisionTiming> decisions);
  void observe_commit(std::chrono::nanoseconds duration, bool stored);
  /// In Prometheus's text format.
  [[nodiscard]] std::string render(Cluster& cluster);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace berth
