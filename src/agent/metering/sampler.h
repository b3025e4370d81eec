#pragma once

#include <chrono>
#include <future>
#include <map>
#include <optional>

#include "agent/kernel/links.h"
#include "agent/metering/usage.h"
#include "agent/pod/reconciler.h"
#include "os/directories.h"

namespace berth::agent {

/// Measures what the machine and each pod use.
class Sampler {
 public:
  explicit Sampler(fs::path data_dir);

  /// Returns nothing if the last sample is too recent for a meaningful rate. The first sample shows no CPU or network
  /// use.
  [[nodiscard]] std::optional<Sample> take(const Reconciler& node);

 private:
  using Steady = std::chrono::steady_clock;
  using Sizes = std::map<PodId, Bytes>;

  [[nodiscard]] std::vector<PodSample> sample_pods(const Reconciler& node, Duration elapsed);
  void refresh_sizes(const Reconciler& node);

  fs::path data_dir_;
  std::optional<Steady::time_point> sampled_at_;
  Duration machine_cpu_time_{};
  LinkMeter links_;
  std::map<PodId, Consumption> consumed_;
  Sizes sizes_;
  Steady::time_point next_sizing_;
  /// The measurement of directory sizes that is under way, on another thread.
  std::future<Sizes> sizing_;
};

}  // namespace berth::agent
