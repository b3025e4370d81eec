#include "formats/kubernetes/priorities.h"

#include <algorithm>

#include "model/find_in.h"
#include "model/priority.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

constexpr int kStep = 10;

int value_of(Workload& workload, const Setting& setting) {
  const PodShape& shape = *workload.shape;
  if (shape.priority) return *shape.priority;
  const std::string& name = shape.priority_class.empty() ? setting.default_priority_class : shape.priority_class;
  const Setting::PriorityClass* known = find_in(setting.priority_classes, name);
  if (known != nullptr && known->never_preempts) workload.spec.rules.never_preempts = true;
  if (known == nullptr && !name.empty())
    workload.remarks.insert(
        fmt::format("the PriorityClass {} is not given, so it has the default priority", quote(name)));
  return known != nullptr ? known->value : 0;
}

/// 0 becomes Berth's default, where that leaves room for the others.
std::map<int, int> scale_for(const std::set<int>& values) {
  const auto steps = static_cast<int>(values.size()) - 1;
  const auto below_zero = static_cast<int>(std::distance(values.begin(), values.find(0)));
  const int width = std::min(kStep * steps, kHighestPriority - 1);
  const int lowest = std::clamp(Spec().priority - kStep * below_zero, 1, kHighestPriority - width);
  std::map<int, int> scale;
  std::int64_t rank = 0;
  for (const int value : values) scale[value] = lowest + static_cast<int>(width * rank++ / std::max(1, steps));
  return scale;
}

/// For a value that the scale lacks: between its neighbours, or a step beyond the end.
int interpolated(const std::map<int, int>& scale, int value) {
  const auto above = scale.lower_bound(value);
  if (above == scale.end()) return std::min(kHighestPriority, scale.rbegin()->second + kStep);
  if (above == scale.begin()) return std::max(1, above->second - kStep);
  return (above->second + std::prev(above)->second) / 2;
}

bool is_a_step_from_the_others(const std::map<int, int>& scale, int value) {
  const auto own = scale.find(value);
  return (own == scale.begin() || own->second - std::prev(own)->second >= kStep) &&
         (std::next(own) == scale.end() || std::next(own)->second - own->second >= kStep);
}

}  // namespace

void set_priorities(std::vector<Workload>& workloads, Setting& setting) {
  constexpr std::size_t kMostLevels = kHighestPriority / kStep;
  std::vector<int> values;
  values.reserve(workloads.size());
  for (Workload& workload : workloads) values.push_back(value_of(workload, setting));
  std::set<int> levels(values.begin(), values.end());
  levels.insert(0);
  // A class that nothing has yet may be named by a manifest that is tried later.
  for (const auto& [name, each] : setting.priority_classes) {
    if (levels.size() < kMostLevels && !name.starts_with("system-")) levels.insert(each.value);
  }
  std::map<int, int>& scale = setting.priorities;
  if (scale.empty()) scale = scale_for(levels);
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    if (!scale.contains(values[i])) scale.emplace(values[i], interpolated(scale, values[i]));
    workloads[i].spec.priority = scale.at(values[i]);
    if (!is_a_step_from_the_others(scale, values[i]))
      workloads[i].remarks.insert(
          "its priority keeps its place in the order, but is too close to the next for one to preempt the other");
  }
}

}  // namespace berth::kubernetes
