#include "formats/keys/parse_names.h"
#include "model/limits.h"
#include "model/text.h"
#include "server/api/route.h"
#include "server/api/views.h"

namespace berth {
namespace {

Result<std::string> secret_named(const Call& call) {
  return parse_secret_name(call.arguments[0]).and_then([&](const std::string& variable) -> Result<std::string> {
    if (variable.find('/') != std::string::npos && !call.request.query.contains("project"))
      return invalid("a secret with a path needs a project");
    if (!call.sees(call.query("project"))) {
      return fail(ErrorCode::Forbidden, "this token is for the project {0} alone; name the secret {0}/{1}",
                  call.bearer.project, variable);
    }
    if (!call.request.query.contains("project")) return variable;
    return parse_dns_name(call.query("project")).map([&](const std::string& project) {
      return project + '/' + variable;
    });
  });
}

/// The deployments that get the secret, in their current version or in the one that a failed update would return to.
std::vector<const DeploymentEntry*> users_of(const Cluster& cluster, const Vault& vault, const std::string& name) {
  const std::string variable(name_in(name));
  std::vector<const DeploymentEntry*> users;
  for (const auto& [key, entry] : cluster.deployments()) {
    const auto names_it = [&, &record = entry.record](int version) {
      return std::ranges::count(record.pod(version).needed_secrets(), variable) > 0;
    };
    const bool may_revert = entry.record.rollout != Rollout::Complete && !entry.record.completed.empty();
    const bool wanted = names_it(entry.record.version) || (may_revert && names_it(entry.record.completed.back()));
    if (entry.record.removed || !wanted) continue;
    if (const std::string* given = vault.resolve(project_in(key), variable); given != nullptr && *given == name)
      users.push_back(&entry);
  }
  return users;
}

std::vector<std::string> names_of(const std::vector<const DeploymentEntry*>& users) {
  std::vector<std::string> names;
  names.reserve(users.size());
  for (const DeploymentEntry* entry : users) names.emplace_back(short_key(entry->record.spec.key()));
  return names;
}

Json secret_view(const Cluster& cluster, const Vault& vault, const std::string& name) {
  return {{"name", name_in(name)},
          {"project", name == name_in(name) ? Json() : Json(project_in(name))},
          {"updated", timestamp(vault.secrets().at(name).updated)},
          {"used_by", names_of(users_of(cluster, vault, name))}};
}

/// Stores the change, and then sends new assignments to the nodes whose pods use the secret.
Result<> store_secret(Call& call, const std::string& name, const SealedSecret* secret) {
  Batch batch;
  batch.add(name, secret);
  const std::string change = fmt::format("{} was {}", name, secret != nullptr ? "set" : "removed");
  call.cluster.note(EventType::SecretChanged, "", change);
  call.audit.value().project = call.query("project");
  if (auto stored = call.commit(std::move(batch), change); !stored) return stored;
  auto users = users_of(call.cluster, call.vault, name);
  call.vault.put(name, secret);
  if (secret != nullptr) users = users_of(call.cluster, call.vault, name);
  for (const DeploymentEntry* entry : users) {
    for (const Pod* pod : call.cluster.pods(entry->pods)) {
      if (pod->active()) call.cluster.queue_assignment(call.cluster.node(pod->node));
    }
  }
  call.committer.commit_soon();
  return {};
}

Reply get_secrets(Call& call) {
  std::vector<std::string> names;
  for (const auto& [name, secret] : call.vault.secrets()) {
    if (!call.bearer.is_held_to_project() || name.starts_with(call.bearer.project + '/')) names.push_back(name);
  }
  return call.list(std::move(names), [&cluster = call.cluster, &vault = call.vault](const std::string& name) {
    return vault.secrets().contains(name) ? secret_view(cluster, vault, name) : Json();
  });
}

Reply put_secret(Call& call) {
  const auto name = secret_named(call);
  if (!name) return propagate(name);
  std::string value;
  // The reader's own message is not passed on, as it might quote the secret.
  if (!call.read_body({"value"}, [&](Reader& in, const Value& body) { in.read(in.required(body, "value"), value); }) ||
      value.find('\0') != std::string::npos) {
    return invalid(R"(request: expected {{"value": "..."}}, with UTF-8 text that holds no NUL)");
  }
  if (value.size() > limits::kSecretBytes) return invalid("the value is longer than the limit of 64 KiB");
  return call.vault.seal(*name, value, call.cluster.now())
      .and_then([&](const SealedSecret& secret) { return store_secret(call, *name, &secret); })
      .map([&] { return json_response(secret_view(call.cluster, call.vault, *name)); });
}

Reply delete_secret(Call& call) {
  const auto name = secret_named(call);
  if (!name) return propagate(name);
  if (!call.vault.secrets().contains(*name))
    return fail(ErrorCode::NotFound, "there is no secret {}; `berth secret list` shows them", *name);
  const bool has_fallback = *name != name_in(*name) && call.vault.secrets().contains(std::string(name_in(*name))) &&
                            call.policy().allows(project_in(*name), Privilege::ClusterSecrets);
  if (const auto users = users_of(call.cluster, call.vault, *name); !users.empty() && !has_fallback) {
    return fail(ErrorCode::Conflict, "{} is used by {}; deploy without it, or remove the deployment, first", *name,
                join(names_of(users), ", "));
  }
  Json answer = secret_view(call.cluster, call.vault, *name);
  answer["removed"] = true;
  return store_secret(call, *name, nullptr).map([&] { return json_response(answer); });
}

}  // namespace

void add_secret_routes(std::vector<Route>& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "secrets", {"limit", "offset"}, get_secrets},
                                  {"PUT", "secrets/*", {"project"}, put_secret, Route::Commits},
                                  {"DELETE", "secrets/*", {"project"}, delete_secret, Route::Commits},
                              });
}

}  // namespace berth
