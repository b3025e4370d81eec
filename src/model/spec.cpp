#include "model/spec.h"

#include "model/find_in.h"

namespace berth {
namespace {

bool holds_for(const Condition& condition, const std::string* label) {
  if (label == nullptr) return passes_without_label(condition.op);
  // Compiling is spared for the operators that nearly every selector has.
  if (condition.op == Operator::Equal || condition.op == Operator::In)
    return std::ranges::count(condition.values, *label) > 0;
  const Result<LabelTest> test = compile(condition);
  return test && (*test)(*label);
}

}  // namespace

bool PodSelector::selects(const Spec& spec, std::string_view own_project) const {
  const auto is_its_project = [&](const std::string& name) { return name == spec.project || name == kEveryProject; };
  if (projects.empty() ? spec.project != own_project : std::ranges::none_of(projects, is_its_project)) return false;
  if (!deployments.empty() && std::ranges::count(deployments, spec.name) == 0) return false;
  return std::ranges::all_of(labels, [&](const Condition& condition) {
    return holds_for(condition, find_in(spec.rules.pod_labels, condition.attribute));
  });
}

bool PodTemplate::has_templates() const {
  return any_program([](const PodTemplate& program) { return std::ranges::any_of(program.files, &File::is_template); });
}

const Mount* PodTemplate::borrowed_volume() const {
  const Mount* found = nullptr;
  for_each_mount([&](const Mount& mount) {
    if (!mount.of.empty()) found = &mount;
  });
  return found;
}

std::vector<std::string> PodTemplate::needed_secrets() const {
  std::vector<std::string> all = secrets;
  if (!container.registry_secret.empty()) all.push_back(container.registry_secret);
  for (const Task& task : tasks) std::ranges::move(task.program.needed_secrets(), std::back_inserter(all));
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace berth
