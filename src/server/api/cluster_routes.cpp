#include <numeric>

#include "control/requests/queue.h"
#include "control/requests/rebalance_request.h"
#include "control/requests/summary.h"
#include "server/api/change.h"
#include "server/api/export.h"
#include "server/api/route.h"
#include "server/api/views.h"
#include "server/state/backup.h"

namespace berth {
namespace {

Reply post_rebalance(Call& call) {
  std::string source;
  bool dry_run = false;
  const auto read = call.read_body({"source", "dry_run"}, [&](Reader& in, const Value& body) {
    in.read(body["source"], source);
    dry_run = call.is_dry_run(in, body);
  });
  if (!read) return propagate(read);
  const auto change = [&] { return rebalance(call.cluster, source); };
  const auto describe = [&](const Rebalancing& plan) {
    Json answer{{"moves", moves_view(plan.moves)["moves"]},
                {"nodes", Json::array()},
                {"notes", plan.notes},
                {"dry_run", dry_run}};
    for (const auto& load : plan.loads)
      answer["nodes"].push_back({{"name", load.node}, {"before", tidy(load.before)}, {"after", tidy(load.after)}});
    return answer;
  };
  return json_reply(run_change(call, {.dry_run = dry_run}, change, describe));
}

auto export_handler() {
  return [exporter = std::make_shared<Exporter>()](Call& call) -> Reply {
    return exporter->begin(call.cluster).map([&](JsonWriter body) { return call.in_slices(std::move(body)); });
  };
}

Reply get_backup(Call& call) {
  return call.vault.key()
      .and_then([&](const std::string& key) { return write_backup(call.committer.store(), key); })
      .map([&](std::string backup) {
        // It holds every secret. It is given even if the entry cannot be stored, as a failing store is when it is
        // needed.
        call.audit.value().reason = "a backup was taken";
        call.committer.audit().add(std::move(call.audit.value()));
        call.committer.commit_later();
        return net::Response{
            200, {{"content-type", "application/jsonl"}, {"cache-control", "no-store"}}, std::move(backup)};
      });
}

Reply get_status(Call& call) {
  Cluster& cluster = call.cluster;
  StateCounts states = count_states(cluster);
  if (call.bearer.is_held_to_project()) states.pods = {};
  int deployments = 0;
  for (const auto& [key, entry] : cluster.deployments()) {
    if (!call.sees(key)) continue;
    deployments += entry.record.removed ? 0 : 1;
    if (!call.bearer.is_held_to_project()) continue;
    states.pods[static_cast<std::size_t>(PodState::Pending)] += entry.status.replicas_without_pod;
    for (const PodId id : entry.pods) ++states.pods[static_cast<std::size_t>(cluster.pod(id).state)];
  }
  const auto by_name = [](const auto& names, const auto& counts) {
    Json out;
    for (std::size_t i = 0; i < counts.size(); ++i) out[std::string(names[i])] = counts[i];
    return out;
  };
  return json_response(
      {{"version", BERTH_VERSION},
       {"cluster", cluster.header().cluster},
       {"mode", name_of(cluster.options().mode)},
       {"access", name_of(call.bearer.access)},
       {"project", call.bearer.is_held_to_project() ? Json(call.bearer.project) : Json()},
       {"store", call.servers.shared ? "etcd" : "sqlite"},
       {"leader", call.servers.own},
       {"servers", call.servers.all},
       {"strategy", cluster.config().scheduling.strategy.name()},
       {"advice", call.bearer.is_held_to_project() ? "" : gpu_advice(cluster)},
       {"instruction_set", cluster.options().kernel.name},
       {"deployments", deployments},
       {"nodes", by_name(kNames<NodeStatus>, states.nodes)},
       {"nodes_taking_pods",
        std::ranges::count_if(cluster.nodes(), [&](const NodeEntry* node) { return takes_pods(cluster, *node); })},
       {"pods", by_name(kNames<PodState>, states.pods)}});
}

Reply get_scheduler_status(Call& call) {
  Cluster& cluster = call.cluster;
  const Tally day = call.committer.activity().last_day(cluster.now());
  int pending = 0;
  for (const auto& [key, entry] : cluster.deployments())
    pending += call.sees(key) ? progress_of(cluster, entry).pending : 0;
  std::vector<std::string> names;
  for (const NodeEntry* node : cluster.nodes()) names.push_back(node->name());
  const auto load_of = [&cluster, names](std::size_t i) -> Json {
    const NodeEntry* node = cluster.find_node(names[i]);
    if (node == nullptr) return nullptr;
    const int pods = live_pods_on(cluster, *node);
    if (cluster.mode().is_reserved_for_server(node->record) && pods == 0) return nullptr;
    return {{"name", node->name()}, {"instances", pods}, {"load", tidy(utilisation_of(cluster, *node))}};
  };
  const double average =
      day.placed == 0 ? 0 : static_cast<double>(day.duration.count()) / 1000 / static_cast<double>(day.placed);
  Json presets;
  for (const std::string_view name : kNames<Preset>)
    presets[std::string(name)] = strategy_view(Strategy{*named<Preset>(name)})["weights"];
  return call.in_slices(json_object({{"status", json_value("active")},
                                     {"pending_requests", json_value(pending)},
                                     {"average_placement_us", json_value(tidy(average))},
                                     {"placements_24h", json_value(day.placed)},
                                     {"failed_placements", json_value(day.failed)},
                                     {"nodes", json_list(names.size(), load_of)},
                                     {"presets", json_value(presets)}}));
}

Reply get_history(Call& call) {
  const BoundedLog<Decision>& history = call.committer.activity().history();
  std::vector<std::uint64_t> newest_first(history.entries().size());
  std::iota(newest_first.rbegin(), newest_first.rend(), history.first_number());
  std::erase_if(newest_first, [&](std::uint64_t number) { return !call.sees(history.find(number)->deployment); });
  return call.list(std::move(newest_first), [&history](std::uint64_t number) {
    const Decision* decision = history.find(number);
    return decision == nullptr ? Json() : decision_view(*decision);
  });
}

}  // namespace

void add_cluster_routes(std::vector<Route>& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "status", {}, get_status},
                                  {"POST", "cluster/rebalance", {"dry_run", "plan"}, post_rebalance},
                                  {"GET", "cluster/export", {}, export_handler()},
                                  {"GET", "cluster/backup", {}, get_backup, Route::Confidential},
                                  {"GET", "scheduler/status", {}, get_scheduler_status},
                                  {"GET", "scheduler/history", {"limit", "offset"}, get_history},
                              });
}

}  // namespace berth
