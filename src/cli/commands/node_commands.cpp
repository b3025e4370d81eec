#include <cmath>

#include "cli/client/client.h"
#include "cli/client/several_names.h"
#include "cli/client/waiting.h"
#include "cli/commands/commands.h"
#include "cli/options/common_options.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/quantity.h"
#include "model/taints.h"
#include "model/text.h"

namespace berth::cli {
namespace {

std::string own_labels(const Json& node) {
  constexpr auto kStandard = std::to_array<std::string_view>(
      {"node", "kernel.name", "kernel.version", "kernel.arch", "cpu.arch", "cpu.numcores", "unique.hostname"});
  std::vector<std::string> labels;
  for (const auto& label : node.at("labels").items()) {
    const std::string pair = label.key() + '=' + text(label.value());
    if (std::ranges::count(kStandard, label.key()) == 0 && pair != "datacenter=dc1" && pair != "pool=default")
      labels.push_back(pair);
  }
  return join(labels, ",");
}

Result<int> nodes_command(const Arguments& arguments) {
  const Client client(arguments);
  Result<Json> nodes = arguments.has("NODE") ? Json::array() : client.get({"nodes"});
  for (const std::string& name : arguments.all("NODE")) {
    const Result<Json> node = client.get({"nodes", name});
    if (!node) return propagate(node);
    nodes->push_back(*node);
  }
  return print_result(arguments, nodes, [](const Json& list) {
    const bool has_gpus =
        std::ranges::any_of(list, [](const Json& node) { return node.at("capacity").contains("gpu"); });
    const auto with_gpus = [&](std::vector<std::string> row, std::string cell) {
      if (has_gpus) row.insert(row.end() - 2, std::move(cell));
      return row;
    };
    Grid grid(with_gpus(
        {"NAME", "ROLE", "STATUS", "SCHEDULING", ">PODS", "CPU RESERVED", "MEMORY RESERVED", ">LOAD", "LABELS"},
        "GPU RESERVED"));
    for (const Json& node : list) {
      const auto cores = [&](const char* part) {
        return spell(Millicores{std::llround(node.at(part).at("cpu").get<double>() * 1000)});
      };
      const auto size = [&](const char* part) { return describe(Bytes{node.at(part).at("memory")}); };
      grid.add(with_gpus(
          {text(node.at("name")), text(node.at("role")), text(node.at("status")), scheduling_of(node),
           text(node.at("pods")), cores("reserved") + " of " + cores("capacity"),
           size("reserved") + " of " + size("capacity"), percent(node.at("utilisation")), own_labels(node)},
          fmt::format("{} of {}", node.at("reserved").value("gpu", 0.0), node.at("capacity").value("gpu", 0.0))));
    }
    grid.print();
  });
}

void show_node(const Json& node) {
  say("{} is {}", text(node.at("name")), node.contains("removed") ? "removed" : scheduling_of(node));
}

void show_moves(const Json& reply) {
  for (const Json& move : reply.at("moves")) say("  {} -> {}", text(move.at("pod")), text(move.at("to")));
  for (const Json& move : reply.at("staying")) say("  {}: {}", text(move.at("pod")), text(move.at("reason")));
  for (const Json& move : reply.at("blocked"))
    say("  {} cannot be moved: {}", text(move.at("pod")), text(move.at("reason")));
}

Result<int> change(const Arguments& arguments, const std::string& action) {
  return print_result(arguments, Client(arguments).post({"nodes", arguments.get("NODE"), action}), show_node);
}

Result<int> change_labels(const Arguments& arguments, const Json& labels) {
  return print_result(arguments,
                      Client(arguments).post({"nodes", arguments.get("NODE"), "labels"}, {{"labels", labels}}),
                      [](const Json& node) { say("{} is labelled: {}", text(node.at("name")), own_labels(node)); });
}

Result<int> label_command(const Arguments& arguments) {
  Json labels = Json::object();
  for (const std::string& word : arguments.all("LABEL")) {
    const auto pair = parse_pair(word);
    if (!pair) return propagate(pair);
    labels[pair->first] = pair->second;
  }
  return change_labels(arguments, labels);
}

Result<int> taint_command(const Arguments& arguments) {
  Json labels = Json::object();
  for (const std::string& word : arguments.all("TAINT")) {
    const bool removes = word.ends_with('-');
    const auto taint = parse_taint(removes ? word.substr(0, word.size() - 1) : word);
    if (!taint) return propagate(taint);
    const auto [label, value] = taint->as_label();
    labels[label] = removes ? "" : value;
  }
  return change_labels(arguments, labels);
}

/// Prints the server's reply to a drain or a removal, and under `--wait` waits until the node is empty.
Result<int> show_drain(const Arguments& arguments, Result<Json> reply) {
  if (!reply) return propagate(reply);
  const bool dry_run = arguments.has("--dry-run");
  const bool blocked = !reply->at("blocked").empty();
  const bool stops = arguments.has("--force") || arguments.has("--deadline");
  if (!arguments.json()) {
    if (dry_run) {
      say("Draining {} would do this; nothing was changed:", arguments.get("NODE"));
    } else {
      show_node(*reply);
    }
    show_moves(*reply);
    if (blocked && stops)
      say("Those are stopped and become pending{}.",
          arguments.has("--force") ? "" : " if they are still there at the deadline");
    if (blocked && !stops)
      say("The drain waits until those can go. To stop them instead, use `berth node drain {} --force`.",
          arguments.get("NODE"));
  }
  if (arguments.has("--wait") && !dry_run && reply->value("scheduling", "") == "draining") {
    const auto end = wait_for_drain(arguments, arguments.get("NODE"));
    if (!end) return propagate(end);
    reply->update(*end);
    if (!arguments.json()) show_node(*end);
  }
  if (arguments.json()) print_json(*reply);
  return blocked && arguments.has("--force") && !dry_run ? kPending : kDone;
}

/// Fails on any option of a drain or a removal that is wrong.
Result<Duration> drain_deadline(const Arguments& arguments) {
  if (arguments.has("--keep-pods") && (arguments.has("--force") || arguments.has("--deadline")))
    return invalid("--keep-pods cannot go with --force or --deadline");
  Duration deadline{};
  return check_timeout(arguments)
      .and_then([&] { return arguments.read("--deadline", deadline, parse_duration); })
      .map([&] { return deadline; });
}

/// All are cordoned first, so that no pod moves to a node that is about to be drained too.
Result<> cordon_all(const Arguments& arguments) {
  if (arguments.has("--dry-run"))
    return invalid("--dry-run takes one node; `berth simulate` rehearses the drain of several");
  Result<> done = drain_deadline(arguments).and_then([&](Duration /*deadline*/) { return find_all_nodes(arguments); });
  for (const std::string& name : arguments.all("NODE")) {
    if (done) done = Client(arguments).post({"nodes", name, "cordon"}).map([](const Json& /*node*/) {});
  }
  return done;
}

Result<int> drain_command(const Arguments& arguments) {
  Json body{{"force", arguments.has("--force")},
            {"keep_pods", arguments.has("--keep-pods")},
            {"dry_run", arguments.has("--dry-run")}};
  return show_drain(arguments, drain_deadline(arguments).and_then([&](Duration deadline) {
    if (arguments.has("--deadline")) body["deadline"] = spell(deadline);
    return Client(arguments).post({"nodes", arguments.get("NODE"), "drain"}, body);
  }));
}

Result<int> remove_node_command(const Arguments& arguments) {
  const Client::Query query = arguments.has("--force") ? Client::Query{{"force", "true"}} : Client::Query{};
  return show_drain(arguments, check_timeout(arguments).and_then([&] {
    return Client(arguments).call("DELETE", {"nodes", arguments.get("NODE")}, {}, query);
  }));
}

}  // namespace

void add_node_commands(Commands& commands) {
  const Parameter node = argument("NODE", "Its name");
  const Parameter each = argument("NODE", "Their names", Parameter::Use::Each);
  const Parameter wait = flag("--wait", "Wait until it is empty");
  const Parameter timeout = timeout_option();
  commands.push_back(
      {"nodes", "List the nodes", {argument("NODE", "Only these", Parameter::Use::Repeated)}, nodes_command});
  commands.push_back({"node", "Act on one node"});
  commands.push_back(prepared_by(find_all_nodes, {"node cordon", "Give it no new pods", {each}, [](const Arguments& a) {
                                                    return change(a, "cordon");
                                                  }}));
  commands.push_back(prepared_by(
      find_all_nodes, {"node uncordon", "Let it take pods again, and end any drain", {each}, [](const Arguments& a) {
                         return change(a, "uncordon");
                       }}));
  commands.push_back({"node label",
                      "Set labels; K= removes one",
                      {node, argument("LABEL", "K=V", Parameter::Use::OneOrMore)},
                      label_command});
  commands.push_back(
      {"node taint",
       "Keep off the pods that do not tolerate a taint",
       {node, argument("TAINT", "KEY[=VALUE][:EFFECT]; a - at the end removes it", Parameter::Use::OneOrMore)},
       taint_command});
  commands.push_back(prepared_by(cordon_all, {"node drain",
                                              "Cordon it and move its pods, starting each new one first",
                                              {each,
                                               {"--deadline", "DURATION", "Stop what is left after this long"},
                                               flag("--force", "Stop the pods that cannot be moved"),
                                               flag("--keep-pods", "Only cordon it"),
                                               flag("--dry-run", "Show where the pods would go, and change nothing"),
                                               wait,
                                               timeout},
                                              drain_command}));
  commands.push_back(prepared_by(
      cordon_all,
      {"node rm",
       "Drain it, then forget it; its agent exits",
       {each, flag("--force", "Do not wait, and let replicas with volumes there start empty"), wait, timeout},
       remove_node_command}));
}

}  // namespace berth::cli
