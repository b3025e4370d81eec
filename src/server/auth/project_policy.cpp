#include "server/auth/project_policy.h"

#include "model/text.h"

namespace berth {
namespace {

const Permissions& permissions_in(const Cluster& cluster, std::string_view project) {
  return permissions_of(cluster.config().access.permissions, project);
}

void add_cluster_secrets(const Vault& vault, const std::string& project, const PodTemplate& pod,
                         std::vector<PrivilegeUse>& uses) {
  for (const std::string& variable : pod.needed_secrets()) {
    if (const std::string* name = vault.resolve(project, variable); name != nullptr && *name == variable)
      uses.push_back({Privilege::ClusterSecrets, "takes the whole cluster's secret " + variable});
  }
}

/// A longer path under another project's host would take that project's requests.
void add_shared_hosts(const Cluster& cluster, const Spec& spec, std::vector<PrivilegeUse>& uses) {
  const auto& claims = cluster.tables().deployments.routes();
  for (const PublicRoute& route : spec.routes) {
    for (auto claim = claims.lower_bound({route.host, ""}); claim != claims.end() && claim->first.first == route.host;
         ++claim) {
      if (project_in(*claim->second.begin()) == spec.project) continue;
      uses.push_back({Privilege::OtherProjects, fmt::format("has a route for {}, as another project does",
                                                            route.host.empty() ? "any host" : route.host)});
      break;
    }
  }
}

Result<> check_privileges(const PolicyCheck& check, const Spec& spec, std::vector<PrivilegeUse> uses) {
  std::erase_if(uses, [&](const PrivilegeUse& use) { return check.allows(spec.project, use.privilege); });
  if (uses.empty()) return {};
  std::set<std::string> reasons;
  Permissions wanted = permissions_in(check.cluster, spec.project);
  std::vector<Privilege>& allow = wanted.allow ? *wanted.allow : wanted.allow.emplace();
  for (const PrivilegeUse& use : uses) {
    if (std::ranges::count(allow, use.privilege) > 0) continue;
    allow.push_back(use.privilege);
    reasons.insert(use.what);
  }
  return fail(ErrorCode::Forbidden,
              "{0} {1}, which the project {2} may not; an admin can allow it, with `berth project set {2} --allow {3}`",
              short_key(spec.key()), fmt::join(reasons, " and "), spec.project, permission_value(wanted, "allow"));
}

}  // namespace

bool PolicyCheck::allows(std::string_view project, Privilege privilege) const {
  return permissions_in(cluster, project).allows(privilege, bearer.is_held_to_project());
}

Result<> PolicyCheck::of_spec(const Spec& spec) const {
  if (bearer.is_held_to_project() && spec.project != bearer.project) {
    return fail(ErrorCode::Forbidden, "{0} is of the project {1}, and this token is for {2}; give it `project: {2}`",
                spec.name, spec.project, bearer.project);
  }
  const Permissions& permissions = permissions_in(cluster, spec.project);
  if (const auto most = permissions.highest_priority(bearer.is_held_to_project()); most && spec.priority > *most) {
    return fail(ErrorCode::Forbidden,
                "{0} has priority {1}, and the project {2} may have {3} at most; lower its `priority`, or an admin can "
                "raise that, with `berth project set {2} --max-priority {1}`",
                short_key(spec.key()), spec.priority, spec.project, *most);
  }
  if (!permissions.allow && !bearer.is_held_to_project()) return {};
  std::vector<PrivilegeUse> uses = privileges_used(spec);
  add_cluster_secrets(vault, spec.project, spec.pod, uses);
  add_shared_hosts(cluster, spec, uses);
  return check_privileges(*this, spec, std::move(uses));
}

Result<> PolicyCheck::of_deployment(const DeploymentEntry& entry) const {
  if (!bearer.is_held_to_project()) return {};
  const Deployment& record = entry.record;
  if (auto allowed = of_spec(record.spec); !allowed) return allowed;
  std::set<int> versions{record.version_to_run()};
  if (!record.completed.empty()) versions.insert(record.completed.back());  // A failed update would go back to it.
  for (const Pod* pod : cluster.pods(entry.pods)) {
    if (pod->live()) versions.insert(pod->version);
  }
  for (const int version : versions) {
    std::vector<PrivilegeUse> uses = privileges_used(record.pod(version));
    add_cluster_secrets(vault, record.spec.project, record.pod(version), uses);
    if (auto allowed = check_privileges(*this, record.spec, std::move(uses)); !allowed) return allowed;
  }
  return {};
}

Result<> PolicyCheck::of_deploying(const Spec& spec) const {
  if (auto allowed = of_spec(spec); !allowed) return allowed;
  const DeploymentEntry* old = cluster.find_deployment(spec.key());
  if (old == nullptr || old->record.removed) return {};
  // A new version can be held back, while the new count, rules and parameters apply to the old one.
  const Result<> allowed = of_deployment(*old);
  if (allowed) return {};
  return fail(ErrorCode::Forbidden, "{}. To replace it, remove it first", allowed.error().message);
}

bool is_walled_off(const Cluster& cluster, const std::string& project) {
  const auto& all = cluster.deployments();
  // '0' follows '/'.
  const bool has_project_token = std::any_of(all.lower_bound(project + '/'), all.lower_bound(project + '0'),
                                             [](const auto& entry) { return entry.second.record.from_project_token; });
  return !permissions_in(cluster, project).allows(Privilege::OtherProjects, has_project_token);
}

}  // namespace berth
