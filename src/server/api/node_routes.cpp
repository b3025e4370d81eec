#include "control/requests/lookup.h"
#include "control/requests/node_requests.h"
#include "formats/spec/read_requests.h"
#include "server/api/change.h"
#include "server/api/route.h"
#include "server/api/views.h"

namespace berth {
namespace {

/// Runs a request on the node that the path names. The answer has what becomes of its pods, and the node as it stands
/// afterwards, which after a dry run is as it was.
template <class Request>
Reply act_on_node(Call& call, Request request, bool dry_run = false) {
  Cluster& cluster = call.cluster;
  const std::string& name = call.arguments[0];
  const auto change = [&] {
    return require_node(cluster, name).and_then([&](const NodeEntry* node) -> Result<std::vector<PlannedMove>> {
      return request(*node);
    });
  };
  return run_change(call, {.dry_run = dry_run}, change, moves_view).map([&](const Json& moves) {
    const NodeEntry* node = cluster.find_node(name);
    Json answer = node != nullptr ? node_view(cluster, *node) : Json{{"name", name}, {"removed", true}};
    answer.update(moves);
    return json_response(answer);
  });
}

/// The same, for a request that moves nothing itself.
template <class Request>
Reply change_node(Call& call, Request request) {
  return act_on_node(call, [&](const NodeEntry& node) {
    request(node);
    return std::vector<PlannedMove>{};
  });
}

/// A node's addresses lead to every project's pods.
Json node_as_seen(const Cluster& cluster, const NodeEntry& node, bool by_project_token) {
  Json view = node_view(cluster, node);
  if (by_project_token) view["address"] = view["publish_address"] = nullptr;
  return view;
}

Reply get_nodes(Call& call) {
  std::vector<std::string> names;
  for (const NodeEntry* node : call.cluster.nodes()) names.push_back(node->name());
  return call.list(std::move(names),
                   [&cluster = call.cluster, held = call.bearer.is_held_to_project()](const std::string& name) {
                     const NodeEntry* node = cluster.find_node(name);
                     return node == nullptr ? Json() : node_as_seen(cluster, *node, held);
                   });
}

Reply get_node(Call& call) {
  return require_node(call.cluster, call.arguments[0]).map([&](const NodeEntry* node) {
    return json_response(node_as_seen(call.cluster, *node, call.bearer.is_held_to_project()));
  });
}

Reply post_cordon(Call& call) {
  return change_node(call, [&](const NodeEntry& node) { cordon(call.cluster, node); });
}

Reply post_uncordon(Call& call) {
  return change_node(call, [&](const NodeEntry& node) { uncordon(call.cluster, node); });
}

Reply post_labels(Call& call) {
  Labels labels;
  const auto read = call.read_body(
      {"labels"}, [&](Reader& in, const Value& body) { labels = read_label_changes(in, in.required(body, "labels")); });
  if (!read) return propagate(read);
  return change_node(call, [&](const NodeEntry& node) { relabel(call.cluster, node, labels); });
}

Reply post_drain(Call& call) {
  DrainOptions options;
  bool dry_run = false;
  const auto read = call.read_body({"deadline", "force", "keep_pods", "dry_run"}, [&](Reader& in, const Value& body) {
    options = read_drain_options(in, body);
    dry_run = call.is_dry_run(in, body);
  });
  if (!read) return propagate(read);
  return act_on_node(
      call, [&](const NodeEntry& node) { return drain(call.cluster, node, options); }, dry_run);
}

Reply delete_node(Call& call) {
  return act_on_node(call, [&](const NodeEntry& node) { return remove_node(call.cluster, node, call.flag("force")); });
}

}  // namespace

void add_node_routes(std::vector<Route>& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "nodes", {"limit", "offset"}, get_nodes},
                                  {"GET", "nodes/*", {}, get_node},
                                  {"DELETE", "nodes/*", {"force"}, delete_node},
                                  {"POST", "nodes/*/cordon", {}, post_cordon},
                                  {"POST", "nodes/*/uncordon", {}, post_uncordon},
                                  {"POST", "nodes/*/labels", {}, post_labels},
                                  {"POST", "nodes/*/drain", {"dry_run", "plan"}, post_drain},
                              });
}

}  // namespace berth
