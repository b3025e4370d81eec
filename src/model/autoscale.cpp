#include "model/autoscale.h"

#include <fmt/format.h>

namespace berth {

std::optional<Millicores> cpu_limit_of(const PodTemplate& pod) {
  Millicores sum = pod.limits.cpu.value_or(pod.own_resources().cpu);
  if (sum.value == 0) return std::nullopt;
  for (const Task& task : pod.tasks) {
    if (task.when != When::Beside) continue;
    const std::optional<Millicores> limit = cpu_limit_of(task.program);
    if (!limit) return std::nullopt;
    sum.value += limit->value;
  }
  return sum;
}

std::string autoscale_obstacle(const Autoscale& policy, const PodTemplate& pod) {
  if (pod.gang) return "is not for a gang, which restarts whole when its size changes";
  if (pod.resources.cpu.value == 0) return "compares use with the pods' CPU request, so it needs resources.cpu";
  const std::optional<Millicores> limit = cpu_limit_of(pod);
  if (!limit) return "";
  const double most = 100.0 * static_cast<double>(limit->value) / static_cast<double>(pod.resources.cpu.value);
  if (most > top_of_band(policy)) return "";
  return fmt::format(
      "adds replicas when pods use over {:g}% of their CPU request, and they are limited to {:.0f}%; lower its cpu, or "
      "raise limits.cpu",
      top_of_band(policy), most);
}

}  // namespace berth
