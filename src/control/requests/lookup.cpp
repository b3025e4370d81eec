#include "control/requests/lookup.h"

#include <set>
#include <string_view>
#include <vector>

#include "model/text.h"

namespace berth {
namespace {

/// `project/name` for a name that may lack its project, given the keys that there are.
template <class Keys>
Result<std::string> resolve(const std::string& name, const Keys& keys, std::string_view project) {
  std::vector<std::string> found;
  std::vector<std::string_view> others;
  for (const std::string_view key : keys) {
    if (!is_within(key, project)) continue;
    if (key == name || name_in(key) == name) found.emplace_back(key);
    others.push_back(short_key(key));
  }
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    return fail(ErrorCode::NotFound, "there is no deployment {}{}", quote(name),
                suggestion(name, others, "; `berth deployments` lists them"));
  }
  return invalid("{} is in several projects; say which: {}", quote(name), join(found, ", "));
}

}  // namespace

Result<const NodeEntry*> require_node(const Cluster& cluster, const std::string& name) {
  if (const NodeEntry* node = cluster.find_node(name)) return node;
  return fail(ErrorCode::NotFound, "there is no node {}; `berth nodes` lists them", quote(name));
}

Result<const Pod*> require_pod(const Cluster& cluster, const std::string& name, std::string_view project) {
  const Pod* found = cluster.find_pod(pod_id_in(name).value_or(0));
  if (found != nullptr && found->name() == name && is_within(found->deployment, project)) return found;
  found = nullptr;
  for (const auto& [key, entry] : cluster.deployments()) {
    const std::string stem = entry.record.spec.name + '-';
    if (name.empty() || !is_within(key, project) || (!stem.starts_with(name) && !name.starts_with(stem))) continue;
    for (const Pod* pod : cluster.pods(entry.pods)) {
      if (!pod->name().starts_with(name)) continue;
      if (found != nullptr)
        return invalid("{} is the start of several pods' ids, such as {} and {}; give more of it", quote(name),
                       found->name(), pod->name());
      found = pod;
    }
  }
  if (found == nullptr) return fail(ErrorCode::NotFound, "there is no pod {}; `berth pods` lists them", quote(name));
  return found;
}

Result<const DeploymentEntry*> require_deployment(const Cluster& cluster, const std::string& name,
                                                  std::string_view project) {
  if (const DeploymentEntry* entry = cluster.find_deployment(name);
      entry != nullptr && !entry->record.removed && is_within(name, project))
    return entry;
  std::vector<std::string_view> keys;
  for (const auto& [key, entry] : cluster.deployments()) {
    if (!entry.record.removed) keys.push_back(key);
  }
  return resolve(name, keys, project).map([&](const std::string& key) { return &cluster.deployment(key); });
}

Result<std::string> require_volume_owner(const Cluster& cluster, const std::string& name, std::string_view project) {
  std::set<std::string> keys;
  for (const auto& [id, volume] : cluster.volumes()) keys.insert(volume.deployment);
  return resolve(name, keys, project);
}

Result<> require_task(const Cluster& cluster, const Pod& pod, const std::string& task) {
  std::vector<std::string> names;
  std::ranges::transform(cluster.template_of(pod).tasks, std::back_inserter(names), &Task::name);
  if (task.empty() || std::ranges::count(names, task) > 0) return {};
  return fail(ErrorCode::NotFound, "{} has no task {}; {}", pod.name(), quote(task),
              names.empty() ? "it runs only its main program" : "its tasks are " + join(names, ", "));
}

}  // namespace berth
