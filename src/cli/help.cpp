#include "cli/help.h"

#include <fmt/format.h>

#include <map>

namespace berth::cli {

std::span<const Topic> topics() {
  static const std::vector<Topic> kTopics{
      {"Plan, with no server", {"init", "place", "simulate", "convert"}},
      {"Run a cluster", {"server", "agent", "login"}},
      {"Deploy",
       {"deploy", "create", "scale", "stop", "start", "restart", "rollback", "promote", "run", "retry", "rm"}},
      {"Look",
       {"status", "top", "queue", "deployments", "pods", "nodes", "services", "routes", "volumes", "logs", "events",
        "explain", "show", "history", "audit"}},
      {"Maintain", {"exec", "node", "pod", "cluster", "scheduler", "project", "secret", "token"}},
      {"Set up your tools", {"completions", "manual", "schema", "version"}},
  };
  return kTopics;
}

std::vector<Parameter> parameters_of(const Command& command) {
  std::vector<Parameter> parameters = command.parameters;
  if (command.run == nullptr && !command.path.empty()) return parameters;
  parameters.push_back(flag("--json", "Print JSON"));
  if (!command.remote) return parameters;
  parameters.push_back(
      {"--addr", "URL",
       "The server, or several parted by commas; else BERTH_ADDR, else the saved login, else the local one"});
  parameters.push_back(
      {"--token", "TOKEN", "Its token; else BERTH_TOKEN, else the saved login, else the local server's"});
  return parameters;
}

std::string_view equivalent_of(std::string_view word) {
  static const std::map<std::string_view, std::string_view> kEquivalents{
      {"-o", "--json"},
      {"--output", "--json"},
      {"apply", "deploy"},
      {"job", "deploy"},
      {"plan", "deploy --dry-run"},
      {"get", "pods"},
      {"ps", "pods"},
      {"ls", "deployments"},
      {"describe", "explain"},
      {"inspect", "explain"},
      {"delete", "rm"},
      {"drain", "node drain"},
      {"cordon", "node cordon"},
      {"uncordon", "node uncordon"},
      {"migrate", "pod migrate"},
      {"rebalance", "cluster rebalance"},
      {"config", "cluster config"},
  };
  return kEquivalents.contains(word) ? kEquivalents.at(word) : "";
}

std::vector<std::string> examples_of(const Command& command) {
  // What follows `berth` and the command's own words. A command that is not here needs nothing more.
  static const std::map<std::string_view, std::vector<std::string_view>> kEndings{
      {"init", {"", "web.yaml --name web --image nginx:1.27"}},
      {"place",
       {"--nodes nodes.yaml web.yaml --explain", "--nodes nodes.csv shop.nomad --var web_count=10 --html plan.html"}},
      {"simulate", {"rack-outage.yaml --html outage.html", "cluster.yaml --lose-each rack"}},
      {"convert", {"shop.nomad > shop.yaml"}},
      {"server", {"", "--mode master --listen :6470"}},
      {"agent", {"--join https://10.0.0.5:6470 --token \"$(cat join.token)\" --label rack=r1"}},
      {"login", {"https://10.0.0.5:6470"}},
      {"deploy", {"web.yaml --dry-run", "web.yaml --wait", "shop.nomad --var-file production.vars"}},
      {"create", {"--name nap --replicas 2 -- sleep 600", "--name web --image nginx:1.27 --memory 256m"}},
      {"scale", {"web 5 --dry-run", "shop/web 5 --wait"}},
      {"stop", {"web", "web worker"}},
      {"start", {"web --wait"}},
      {"restart", {"web --wait"}},
      {"rollback", {"web --wait", "web --to 3 --dry-run"}},
      {"show", {"web > web.yaml"}},
      {"history", {"web"}},
      {"audit", {"--since 24h", "--by ci --outcome refused"}},
      {"promote", {"web --wait"}},
      {"run", {"backup --wait", "report --param DAY=monday --payload input.json"}},
      {"exec", {"web-3f -- ls /data", "-it web -- sh", "web --task shipper -- env"}},
      {"pod restart", {"web-3f"}},
      {"rm", {"web --wait", "db --volumes"}},
      {"top", {"", "--interval 10s"}},
      {"pods", {"", "web", "--node worker-1"}},
      {"services", {"web", "--format prometheus"}},
      {"logs", {"web", "-f --tail 20 web", "web --task migrate"}},
      {"events", {"--tail 20", "-f web"}},
      {"explain", {"web", "web-3f"}},
      {"node cordon", {"worker-1"}},
      {"node uncordon", {"worker-1"}},
      {"node label", {"worker-1 rack=r2 old="}},
      {"node drain", {"worker-1 --dry-run", "worker-1 --deadline 10m --wait"}},
      {"node rm", {"worker-1 --wait"}},
      {"pod migrate", {"web-3f --dry-run", "web-3f --target worker-2"}},
      {"cluster config get", {"", "liveness.dead_after"}},
      {"cluster config set", {"scheduler binpack", "scheduler.weights.cpu -0.3"}},
      {"cluster rebalance", {"--dry-run", "--source worker-1 --wait"}},
      {"cluster export", {"> cluster.yaml"}},
      {"cluster backup", {"berth.backup"}},
      {"scheduler history", {"--limit 50"}},
      {"secret set", {"DATABASE_URL < url.txt"}},
      {"secret rm", {"DATABASE_URL"}},
      {"token create", {"--role read --name wall", "--role deploy --project shop --expires 90d --name ci"}},
      {"token revoke", {"wall"}},
      {"completions",
       {"bash > ~/.local/share/bash-completion/completions/berth", "zsh > \"${fpath[1]}/_berth\"",
        "fish > ~/.config/fish/completions/berth.fish"}},
      {"manual", {"| man -l -"}},
      {"schema", {"> deployment.schema.json"}},
  };
  if (command.run == nullptr) return {};
  const auto found = kEndings.find(command.path);
  std::vector<std::string> lines;
  for (const std::string_view ending :
       found != kEndings.end() ? found->second : std::vector<std::string_view>{"", "--json"})
    lines.push_back(fmt::format("berth {}{}{}", command.path, ending.empty() ? "" : " ", ending));
  return lines;
}

}  // namespace berth::cli
