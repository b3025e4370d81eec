#include "control/autoscale/autoscaler.h"
#include "control/requests/deployment_requests.h"
#include "control/requests/lookup.h"
#include "control/requests/preview.h"
#include "control/requests/summary.h"
#include "formats/output/write_balance.h"
#include "formats/spec/write.h"
#include "formats/spec/write_changes.h"
#include "model/limits.h"
#include "model/text.h"
#include "placement/idle_rules.h"
#include "placement/plan.h"
#include "server/api/deployment_change.h"

namespace berth {
namespace {

/// For each spec, the keys in which it differs from what is deployed. A new deployment has none.
Json changes_by(Cluster& cluster, const std::vector<Spec>& specs) {
  Json changes = Json::array();
  for (const Spec& spec : specs) {
    const DeploymentEntry* old = cluster.find_deployment(spec.key());
    changes.push_back(old != nullptr && !old->record.removed
                          ? write_changes(old->record.spec, with_present_count(cluster, spec))
                          : Json::array());
  }
  return changes;
}

void add_warnings(Cluster& cluster, const Spec& spec, std::vector<std::string>& warnings) {
  std::ranges::move(rule_warnings(cluster, spec), std::back_inserter(warnings));
  std::ranges::move(idle_references(cluster.fleet(), spec), std::back_inserter(warnings));
  if (!cluster.mode().ranks_nodes() && (!spec.rules.constraints.empty() || !spec.rules.max_per.empty())) {
    warnings.push_back(fmt::format("{}: a server in single mode runs every pod itself, whatever the constraints",
                                   short_key(spec.key())));
  }
}

Reply post_deploy(Call& call) {
  const std::vector<Spec>& specs = call.submission.specs;
  for (const Spec& spec : specs) {
    const Result<> usable = call.policy().of_deploying(spec).and_then([&] { return call.vault.check(spec); });
    if (!usable) return propagate(usable);
  }

  Cluster& cluster = call.cluster;
  const bool dry_run = call.flag("dry_run");
  Json changes;
  const auto change = [&] {
    if (dry_run) changes = changes_by(cluster, specs);
    return deploy(cluster, specs, call.flag("all_or_nothing"));
  };
  const auto describe = [&](const auto& effects) {
    std::vector<std::string> warnings = call.submission.warnings;
    for (const Spec& spec : specs) add_warnings(cluster, spec, warnings);
    Json answer{{"deployments", Json::array()}, {"warnings", warnings}};
    for (std::size_t i = 0; i < effects.size(); ++i) {
      Json& view = answer["deployments"].emplace_back(deployment_view(cluster, cluster.deployment(specs[i].key())));
      view["result"] = name_of(effects[i]);
      if (dry_run) view["changes"] = std::move(changes[i]);
    }
    return answer;
  };
  return json_reply(run_change(call, {.dry_run = dry_run, .lists_events = true}, change, describe));
}

Reply get_deployments(Call& call) {
  std::vector<std::string> keys;
  for (const auto& [key, entry] : call.cluster.deployments()) {
    if (!entry.record.removed && call.sees(key)) keys.push_back(key);
  }
  return call.list(std::move(keys), [&cluster = call.cluster](const std::string& key) {
    const DeploymentEntry* entry = cluster.find_deployment(key);
    return entry == nullptr || entry->record.removed ? Json() : deployment_view(cluster, *entry);
  });
}

Json spreads_view(Cluster& cluster, const DeploymentEntry& entry) {
  // It counts the pods of every version, so that it is right during a rollout too.
  PlacementView view(cluster, entry, PlacementView::HoldersOnly{});
  return write_balances(spread_balance(view.ranking()));
}

Reply get_deployment(Call& call) {
  return call.deployment().map([&](const DeploymentEntry* entry) {
    Json view = deployment_view(call.cluster, *entry);
    view["spec"] = write_spec(entry->record.spec);
    view["spreads"] = spreads_view(call.cluster, *entry);
    return json_response(view);
  });
}

Reply get_hosts(Call& call) {
  return call.deployment().and_then([&](const DeploymentEntry* entry) {
    const std::map<std::string, int> counts = pods_by_node(call.cluster, *entry);
    using Host = std::pair<std::string, int>;
    return call.list(std::vector<Host>(counts.begin(), counts.end()), [](const Host& host) {
      return Json{{"name", host.first}, {"pods", host.second}};
    });
  });
}

Reply get_preview(Call& call) {
  const auto entry = call.deployment();
  if (!entry) return propagate(entry);
  Settings settings;
  if (!call.query("strategy").empty()) settings["scheduling.algorithm"] = call.query("strategy");
  for (const std::string& weight : split(call.query("weights"), ',')) {
    const std::size_t colon = weight.find(':');
    if (colon == std::string::npos)
      return invalid("weights: write them like cpu:0.3,memory:0.5, not {}", quote(weight));
    settings["scheduling.weights." + weight.substr(0, colon)] = weight.substr(colon + 1);
  }
  return with_settings(call.cluster.config(), settings).map([&](const Config& config) {
    const Preview result = preview(call.cluster, **entry, config.scheduling.strategy);
    Json view = strategy_view(config.scheduling.strategy);
    view.update({{"nodes", Json::array()}, {"pending", result.pending}, {"message", result.message}});
    for (const auto& [node, pods] : result.nodes)
      view["nodes"].push_back({{"name", node}, {"now", pods.now}, {"preview", pods.then}});
    return json_response(view);
  });
}

Reply delete_deployment(Call& call) {
  return remove(call.cluster, call.deployment_name(), call.flag("volumes"), call.bearer.project)
      .map([&](const std::string& key) {
        const auto& volumes = call.cluster.volumes();
        const auto kept = std::ranges::count_if(volumes, [&](const auto& v) {
          return v.second.deployment == key && v.second.state != VolumeState::Deleting;
        });
        return json_response(
            {{"project", project_in(key)}, {"name", name_in(key)}, {"removed", true}, {"volumes_kept", kept}});
      });
}

Reply post_scale(Call& call) {
  int replicas = 0;
  const auto read = call.read_body({"replicas"}, [&](Reader& in, const Value& body) {
    in.read(in.required(body, "replicas"), replicas, 0, limits::kReplicas);
  });
  if (!read) return propagate(read);
  return act_on_deployment(call,
                           [&](const Deployment& deployment) { return scale(call.cluster, deployment, replicas); });
}

Reply post_run(Call& call) {
  constexpr std::size_t kLargestPayload = 256 << 10;
  RunArguments arguments;
  const auto read = call.read_body({"parameters", "payload"}, [&](Reader& in, const Value& body) {
    for (const Value& parameter : in.members(body["parameters"]))
      in.read(parameter, arguments.parameters[std::string(parameter.key)]);
    if (body["payload"] && in.read(body["payload"], arguments.payload.emplace()) &&
        arguments.payload->size() > kLargestPayload)
      in.problem(body["payload"], "is larger than the limit of 256 KiB");
  });
  if (!read) return propagate(read);
  return call.deployment()
      .and_then([&](const DeploymentEntry* entry) {
        return call.policy().of_deployment(*entry).and_then(
            [&] { return run_now(call.cluster, entry->record, arguments); });
      })
      .map([&](const std::string& run) {
        return json_response(deployment_view(call.cluster, call.cluster.deployment(run)));
      });
}

template <Result<> (*Request)(Cluster&, const Deployment&)>
Reply post(Call& call) {
  return act_on_deployment(
      call, [&](const Deployment& deployment) { return Request(call.cluster, deployment); }, Request == stop);
}

}  // namespace

void add_deployment_routes(std::vector<Route>& routes) {
  routes.insert(routes.end(), {
                                  {"POST", "deploy", {"dry_run", "all_or_nothing"}, post_deploy, Route::TakesSpecs},
                                  {"GET", "deployments", {"limit", "offset"}, get_deployments},
                                  {"GET", "projects/*/deployments/*", {}, get_deployment},
                                  {"DELETE", "projects/*/deployments/*", {"volumes"}, delete_deployment},
                                  {"GET", "projects/*/deployments/*/nodes", {}, get_hosts},
                                  {"GET", "projects/*/deployments/*/preview", {"strategy", "weights"}, get_preview},
                                  {"POST", "projects/*/deployments/*/scale", {"dry_run", "plan"}, post_scale},
                                  {"POST", "projects/*/deployments/*/stop", {}, post<stop>},
                                  {"POST", "projects/*/deployments/*/start", {}, post<start>},
                                  {"POST", "projects/*/deployments/*/restart", {}, post<restart>},
                                  {"POST", "projects/*/deployments/*/promote", {}, post<promote>},
                                  {"POST", "projects/*/deployments/*/retry", {}, post<retry>},
                                  {"POST", "projects/*/deployments/*/run", {}, post_run},
                              });
}

}  // namespace berth
