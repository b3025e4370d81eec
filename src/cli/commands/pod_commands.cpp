#include "cli/client/client.h"
#include "cli/client/several_names.h"
#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {
namespace {

Result<Json> chosen_pods(const Arguments& arguments) {
  Client::Query query;
  if (arguments.has("--node")) query["node"] = arguments.get("--node");
  if (!arguments.has("DEPLOYMENT")) return Client(arguments).get({"pods"}, query);
  Json pods = Json::array();
  for (const std::string& name : arguments.all("DEPLOYMENT")) {
    query["deployment"] = name;
    Result<Json> some = Client(arguments).get({"pods"}, query);
    if (!some) return some;
    for (Json& pod : *some) pods.push_back(std::move(pod));
  }
  return pods;
}

Result<int> pods_command(const Arguments& arguments) {
  return print_result(arguments, chosen_pods(arguments), [](const Json& list) {
    if (list.empty()) return say("No pods.");
    Grid grid({"POD", "DEPLOYMENT", ">REPLICA", ">VERSION", "NODE", "STATE", ">RESTARTS", ">AGE", "PORTS", "REASON"});
    for (const Json& pod : list) {
      std::vector<std::string> ports;
      for (const auto& port : pod.at("ports").items()) ports.push_back(text(port.value()) + ':' + port.key());
      grid.add({text(pod.at("id")), qualified(pod, "deployment"), text(pod.at("replica")), text(pod.at("version")),
                text(pod.at("node")), text(pod.at("state")), text(pod.at("restarts")), age(pod.at("age_seconds")),
                join(ports, ","), text(pod.at("reason"))});
      for (const Json& task : pod.value("tasks", Json::array())) {
        grid.add({"  " + text(task.at("name")), "", "", "", "", text(task.at("state")), text(task.at("restarts")), "",
                  "", text(task.at("reason"))});
      }
    }
    grid.print();
  });
}

Result<int> migrate_command(const Arguments& arguments) {
  const Json body{{"target", arguments.get("--target")},
                  {"discard_volumes", arguments.has("--discard-volumes")},
                  {"dry_run", arguments.has("--dry-run")}};
  return print_result(
      arguments, Client(arguments).post({"pods", arguments.get("POD"), "migrate"}, body), [&](const Json& move) {
        say("{} {} from {} to {}: {}", text(move.at("pod")), arguments.has("--dry-run") ? "would move" : "is moving",
            text(move.at("from")), text(move.at("to")), text(move.at("reason")));
      });
}

Result<int> volumes_command(const Arguments& arguments) {
  return print_result(arguments, Client(arguments).get({"volumes"}), [](const Json& list) {
    if (list.empty()) return say("No volumes.");
    Grid grid({"DEPLOYMENT", ">REPLICA", "VOLUMES", "NODE", "STATE", ">ID"});
    for (const Json& volume : list) {
      grid.add({qualified(volume, "deployment"), text(volume.at("replica")),
                join(volume.at("names").get<std::vector<std::string>>(), ","), text(volume.at("node")),
                text(volume.at("state")), text(volume.at("id"))});
    }
    grid.print();
  });
}

Result<int> services_command(const Arguments& arguments) {
  Client::Query query{{"deployment", arguments.get("DEPLOYMENT")}, {"format", arguments.get("--format")}};
  return print_result(arguments, Client(arguments).get({"services"}, query), [&](const Json& list) {
    if (query["format"] == "prometheus") return print_json(list);
    if (list.empty()) return say("No services. A deployment with `ports` is one.");
    Grid grid({"SERVICE", "ADDRESS", "POD", "NODE", "NAME"});
    for (const Json& service : list) {
      const std::string domain = text(service.value("domain_name", Json()));
      if (service.at("addresses").empty()) grid.add({qualified(service, "name"), "none healthy", "-", "-", domain});
      for (std::size_t i = 0; i < service.at("addresses").size(); ++i) {
        const Json& endpoint = service.at("endpoints").at(i);
        grid.add({qualified(service, "name"), text(service.at("addresses").at(i)), text(endpoint.at("pod")),
                  text(endpoint.at("node")), domain});
      }
    }
    grid.print();
  });
}

Result<int> routes_command(const Arguments& arguments) {
  return print_result(arguments, Client(arguments).get({"routes"}), [](const Json& list) {
    if (list.empty()) return say("No routes. A deployment asks for one with `routes`.");
    Grid grid({"HOST", "PATH", "HTTPS", "PROJECT", "DEPLOYMENTS", ">HEALTHY"});
    for (const Json& route : list) {
      grid.add({text(route.at("host")).empty() ? "(any)" : text(route.at("host")), text(route.at("path")),
                route.at("https") == true ? "yes" : "no", text(route.at("project")),
                join(route.at("deployments").get<std::vector<std::string>>(), ","),
                std::to_string(route.at("addresses").size())});
    }
    grid.print();
  });
}

}  // namespace

void add_pod_commands(Commands& commands) {
  commands.push_back({"pods",
                      "List the pods",
                      {argument("DEPLOYMENT", "Only those of these deployments", Parameter::Use::Repeated),
                       {"--node", "NODE", "Only those on this node"}},
                      pods_command});
  commands.push_back({"services",
                      "List the addresses of healthy pods",
                      {argument("DEPLOYMENT", "Only those of this deployment", Parameter::Use::Optional),
                       {"--format", "prometheus", "Print them as Prometheus's HTTP discovery does"}},
                      services_command});
  commands.push_back({"routes", "List the public routes", {}, routes_command});
  commands.push_back({"volumes", "List the volumes, and the replicas that they bind", {}, volumes_command});
  commands.push_back({"pod", "Act on one pod"});
  commands.push_back(prepared_by(
      find_all_pods, {"pod restart",
                      "Restart a pod's program, in place",
                      {argument("POD", "Their ids, or the start of each", Parameter::Use::Each)},
                      [](const Arguments& arguments) {
                        return print_result(arguments,
                                            Client(arguments).post({"pods", arguments.get("POD"), "restart"}, {}),
                                            [](const Json& pod) { say("{} is restarting", text(pod.at("id"))); });
                      }}));
  commands.push_back({"pod migrate",
                      "Move a pod to another node, starting the new one first",
                      {argument("POD", "Its id, or the start of it"),
                       {"--target", "NODE", "Where to (default: the best other node)"},
                       flag("--discard-volumes", "Let it start with empty volumes"),
                       flag("--dry-run", "Show where it would go, and change nothing")},
                      migrate_command});
}

}  // namespace berth::cli
