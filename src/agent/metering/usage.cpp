#include "agent/metering/usage.h"

#include <algorithm>
#include <cmath>

namespace berth::agent {
namespace {

constexpr Duration kSmoothing = 15s;
constexpr std::int64_t kMebibyte = 1 << 20;
constexpr std::int64_t kMegabit = 1'000'000;
/// The steps to which figures are rounded, by dimension.
constexpr std::array<std::int64_t, kDimensions.size()> kNodeSteps{100, 32 * kMebibyte, 128 * kMebibyte, 10 * kMegabit};
constexpr std::array<std::int64_t, kDimensions.size()> kPodSteps{20, 4 * kMebibyte, 32 * kMebibyte, kMegabit};
/// How far, in steps, the average must move from the figure shown before that changes. More than a half, so that it
/// does not flicker; less than one, so that it can return to 0.
constexpr double kHysteresis = 0.75;

}  // namespace

std::int64_t Gauge::update(std::int64_t amount, Duration elapsed, std::int64_t step) {
  const double weight = average_ < 0 ? 1 : 1 - std::exp(-seconds(elapsed) / seconds(kSmoothing));
  average_ += weight * (static_cast<double>(amount) - average_);
  const double steps = average_ / static_cast<double>(step);
  if (std::abs(steps - static_cast<double>(shown_)) > kHysteresis) shown_ = std::llround(steps);
  return shown_ * step;
}

Heartbeat Usage::update(const Sample& sample) {
  Heartbeat heartbeat;
  for (const Dimension dimension : kDimensions) {
    heartbeat.used[dimension] =
        node_[dimension].update(uncovered(sample, dimension), sample.elapsed, kNodeSteps[dimension]);
  }
  std::map<PodId, Gauges> current;
  for (const PodSample& pod : sample.pods) {
    Gauges& gauges = current[pod.id] = pods_[pod.id];
    Resources use;
    for (const Dimension dimension : kDimensions) {
      use[dimension] = gauges[dimension].update(pod.use[dimension], sample.elapsed, kPodSteps[dimension]);
    }
    const auto above = [&](Dimension dimension) { return use[dimension] > pod.request[dimension]; };
    if (std::ranges::any_of(kDimensions, above)) heartbeat.above_request.push_back({pod.id, use});
    if (pod.is_measured) heartbeat.pods.push_back({pod.id, pod.use.cpu, pod.use.memory});
  }
  pods_ = std::move(current);
  return heartbeat;
}

std::int64_t Usage::uncovered(const Sample& sample, Dimension dimension) const {
  std::int64_t by_pods = 0;
  std::int64_t excess = 0;
  for (const PodSample& pod : sample.pods) {
    by_pods += pod.use[dimension];
    excess += std::max<std::int64_t>(0, pod.use[dimension] - pod.request[dimension]);
  }
  if (budgets_.contains(dimension)) return excess;
  return excess + std::max<std::int64_t>(0, sample.machine[dimension] - by_pods);
}

}  // namespace berth::agent
