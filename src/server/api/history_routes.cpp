// The routes that show a deployment's spec and its versions, and return to one.

#include "control/reconcile/rollout.h"
#include "control/requests/history.h"
#include "formats/output/write_yaml.h"
#include "formats/spec/write.h"
#include "server/api/deployment_change.h"

namespace berth {
namespace {

Reply get_spec(Call& call) {
  return call.deployment().map([](const DeploymentEntry* entry) {
    return net::Response{200,
                         {{"content-type", "application/yaml"}, {"x-content-type-options", "nosniff"}},
                         to_yaml(write_spec(entry->record.spec))};
  });
}

Json versions_view(const Deployment& record) {
  Json newest_first = Json::array();
  std::optional<Spec> earlier;
  for (const int version : listed_versions(record)) {
    Spec spec = record.spec;
    spec.pod = record.pod(version);
    const Authorship* author = find_in(record.authors, version);
    const bool is_current = version == record.version;
    const bool has_completed = std::ranges::count(record.completed, version) > 0;
    newest_first.insert(newest_first.begin(),
                        Json{{"version", version},
                             {"time", author == nullptr ? Json() : Json(timestamp(author->at))},
                             {"by", author == nullptr || author->by.empty() ? Json() : Json(author->by)},
                             {"current", is_current},
                             {"can_roll_back", !is_current && (has_completed || spec.pod != record.spec.pod)},
                             {"changes", earlier ? write_changes(*earlier, spec) : Json::array()}});
    earlier = std::move(spec);
  }
  return newest_first;
}

Reply get_versions(Call& call) {
  return call.deployment().map(
      [](const DeploymentEntry* entry) { return json_response(versions_view(entry->record)); });
}

Reply post_rollback(Call& call) {
  int version = 0;
  const auto read = call.read_body(
      {"to"}, [&](Reader& in, const Value& body) { in.read(body["to"], version, 1, std::numeric_limits<int>::max()); });
  if (!read) return propagate(read);
  return act_on_deployment(call, [&](const Deployment& deployment) {
    return version == 0 ? revert(call.cluster, deployment) : roll_back_to(call.cluster, deployment, version);
  });
}

}  // namespace

void add_history_routes(std::vector<Route>& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "projects/*/deployments/*/spec", {}, get_spec},
                                  {"GET", "projects/*/deployments/*/history", {}, get_versions},
                                  {"POST", "projects/*/deployments/*/rollback", {"dry_run", "plan"}, post_rollback},
                              });
}

}  // namespace berth
