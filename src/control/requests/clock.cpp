#include "control/requests/clock.h"

#include <algorithm>
#include <optional>

namespace berth {
namespace {

/// The event also records the corrected time, so that the next server does not correct it again.
void note_step(Cluster& cluster, Duration step) {
  const Duration size = std::chrono::round<std::chrono::seconds>(std::chrono::abs(step));
  cluster.note(EventType::NodeWarning, "",
               fmt::format("the server's clock was set {} by about {}; updates and drains go on",
                           step > Duration{} ? "forward" : "back", spell(size)));
}

/// Replaces each time at which something happened with `corrected(time)`.
template <class Correction>
void change_past_times(Cluster& cluster, Correction corrected) {
  const auto correct = [&](std::optional<Time>& time) {
    if (time && *time != Time::max()) time = corrected(*time);
  };
  for (const NodeEntry* node : cluster.nodes()) {
    if (node->record.failures.sum > 0)
      cluster.edit(node->record, [&](Node& record) { record.failures.as_of = corrected(record.failures.as_of); });
  }
  for (const auto& [key, entry] : cluster.deployments()) {
    cluster.edit(entry.record, [&](Deployment& record) {
      correct(record.watched_until);
      correct(record.stalled_since);
    });
    for (const PodId id : entry.pods) {
      cluster.edit(cluster.pod(id), [&](Pod& pod) {
        pod.since = corrected(pod.since);
        if (pod.created != Time{}) pod.created = corrected(pod.created);
        correct(pod.healthy_since);
        correct(pod.moved_at);
        pod.extras.edit([&](PodExtras& extras) { correct(extras.check_failed_at); });
        for (Departure& departure : pod.left) departure.at = corrected(departure.at);
      });
    }
  }
}

}  // namespace

void resume_after_downtime(Cluster& cluster, Time last_stored) {
  const Time now = cluster.now();
  const Duration gap = now - last_stored;
  if (gap < Duration{}) {
    if (-gap >= kLeastClockStep) note_step(cluster, gap);
    for (const NodeEntry* node : cluster.nodes()) {
      if (node->record.drain_deadline) cluster.edit(node->record, [&](Node& record) { *record.drain_deadline += gap; });
    }
    return change_past_times(cluster, [&](Time time) { return std::min(time, now); });
  }

  for (const NodeEntry* node : cluster.nodes()) {
    const Time deadline = node->record.drain_deadline.value_or(Time::max());
    if (last_stored < deadline && deadline <= now)
      cluster.edit(node->record, [&](Node& record) { *record.drain_deadline += gap; });
  }
  for (const auto& [key, entry] : cluster.deployments()) {
    const Duration allowed = entry.record.spec.update.deadline;
    const auto has_lapsed = [&](Time since) { return since + allowed <= now; };
    if (entry.record.stalled_since && has_lapsed(*entry.record.stalled_since))
      cluster.edit(entry.record, [&](Deployment& record) { *record.stalled_since += gap; });
    for (const PodId id : entry.unsteady) {
      const Pod& pod = cluster.pod(id);
      if (!pod.arriving || !has_lapsed(pod.since)) continue;
      cluster.edit(pod, [&](Pod& record) {
        record.since = std::min(now, record.since + gap);
        if (record.healthy_since) record.healthy_since = std::min(now, *record.healthy_since + gap);
      });
    }
  }
}

void follow_clock_step(Cluster& cluster, Duration step) {
  cluster.step_clock(step);
  note_step(cluster, step);
  change_past_times(cluster, [&](Time time) { return time + step; });
  cluster.checks().last_autoscale_check += step;
  for (const NodeEntry* node : cluster.nodes()) {
    cluster.contact(*node).pod_use_heard += step;
    if (node->record.drain_deadline) cluster.edit(node->record, [&](Node& record) { *record.drain_deadline += step; });
  }
}

}  // namespace berth
