// The routes that show who waits, and how projects share the cluster.

#include "control/requests/queue.h"
#include "server/api/route.h"
#include "server/api/views.h"

namespace berth {
namespace {

/// In cores, bytes and GPUs.
Json shared_amount(std::string_view resource, std::int64_t amount) {
  return resource == "memory" ? Json(amount) : Json(static_cast<double>(amount) / 1000);
}

Json shared_amounts(const std::map<std::string, std::int64_t>& amounts) {
  Json view = Json::object();
  for (const auto& [resource, amount] : amounts) view[resource] = shared_amount(resource, amount);
  return view;
}

Json allowed_view(const Permissions& permissions) {
  if (!permissions.allow) return nullptr;
  Json view = Json::array();
  for (const Privilege privilege : *permissions.allow) view.push_back(name_of(privilege));
  return view;
}

Reply get_projects(Call& call) {
  const Shares shares = call.cluster.shares();
  std::map<std::string, bool> is_active;
  for (const auto& [name, policy] : call.cluster.config().scheduling.projects) is_active[name] = false;
  for (const auto& [name, permissions] : call.cluster.config().access.permissions) is_active[name] = false;
  for (const auto& [key, entry] : call.cluster.deployments()) {
    bool& active = is_active[entry.record.spec.project];
    active = active || call.cluster.agenda().waiting.contains(key) || shares.dominant(entry.record.spec.project) > 0;
  }
  double weights = 0;
  for (const auto& [name, active] : is_active) weights += active ? shares.policy_of(name).weight.value_or(1) : 0;
  std::vector<Json> views;
  for (const auto& [name, active] : is_active) {
    if (!call.sees(name)) continue;
    const Permissions& permissions = permissions_of(call.cluster.config().access.permissions, name);
    const ProjectPolicy& policy = shares.policy_of(name);
    const double weight = policy.weight.value_or(1);
    Json reserved;
    for (std::size_t i = 0; i < kSharedResources.size(); ++i)
      reserved[std::string(kSharedResources[i])] = shared_amount(kSharedResources[i], shares.usage_of(name)[i]);
    views.push_back({{"name", name},
                     {"weight", weight},
                     {"quota", shared_amounts(policy.quota)},
                     {"guarantee", shared_amounts(policy.guarantee)},
                     {"reserved", std::move(reserved)},
                     {"share", tidy(shares.dominant(name))},
                     {"fair_share", tidy(weight / (weights + (active ? 0 : weight)))},
                     {"allow", allowed_view(permissions)},
                     {"max_priority", permissions.max_priority ? Json(*permissions.max_priority) : Json()}});
  }
  return call.list(std::move(views), [](const Json& view) { return view; });
}

Reply get_queue(Call& call) {
  std::vector<Json> views;
  int position = 0;
  for (const QueueEntry& entry : queue_of(call.cluster)) {
    const Spec& spec = entry.deployment->record.spec;
    ++position;
    if (!call.sees(spec.project)) continue;
    views.push_back({{"position", position},
                     {"project", spec.project},
                     {"name", spec.name},
                     {"priority", spec.priority},
                     {"pending", entry.progress.pending},
                     {"waiting_seconds", (call.cluster.now() - entry.since.value_or(call.cluster.now())) / 1s},
                     {"kept_on", entry.kept_on}});
  }
  // A reason costs a look at every node, so it is worked out only for what is sent.
  return call.list(std::move(views), [&cluster = call.cluster](Json view) {
    const DeploymentEntry* entry = cluster.find_deployment(
        fmt::format("{}/{}", view["project"].get<std::string>(), view["name"].get<std::string>()));
    const Pod* pod = entry == nullptr ? nullptr : progress_of(cluster, *entry).first_pending;
    view["reason"] = pod == nullptr ? "" : PodViews(cluster).why_pending(*pod).message;
    return view;
  });
}

}  // namespace

void add_queue_routes(std::vector<Route>& routes) {
  routes.push_back({"GET", "projects", {"limit", "offset"}, get_projects});
  routes.push_back({"GET", "queue", {"limit", "offset"}, get_queue});
}

}  // namespace berth
