// When, where and how often a service runs: `depends_on`, `restart`, resources and Swarm's `deploy`.

#include <re2/re2.h>

#include <algorithm>

#include "formats/compose/extends.h"
#include "formats/compose/service.h"
#include "model/find_in.h"
#include "model/text.h"

namespace berth::compose {
namespace {

constexpr Fates kDependencyKeys{"condition required", "restart"};
constexpr Fates kDeployKeys{"mode replicas labels resources placement restart_policy update_config",
                            "endpoint_mode rollback_config"};
constexpr Fates kUpdateKeys{"parallelism order delay monitor failure_action", "max_failure_ratio"};
constexpr std::string_view kCompleted = "service_completed_successfully";

/// By the name of the other service. One that is only listed has no keys.
std::map<std::string, Section> dependencies_of(const Section& keys) {
  std::map<std::string, Section> all;
  const Section map("depends_on", Datum(pairs_in(keys, "depends_on")).at(keys["depends_on"].offset()),
                    keys.diagnostics());
  for (const auto& [name, unused] : map.members()) all.emplace(name, checked(map, name, kDependencyKeys));
  return all;
}

Datum::Map no_short_form(const std::string& text) { hcl::fault(0, "expected a map, not {}", quote(text)); }

bool runs_once(const Service& service, const Section& deploy) {
  return service.relations.run_once.contains(service.name) || deploy.text("mode").ends_with("-job");
}

void add_kind(Service& service, const Section& deploy) {
  const std::string mode = deploy.text("mode");
  if (!mode.empty() && std::ranges::count(names("replicated", "global", "replicated-job", "global-job"), mode) == 0)
    deploy.problem("mode", "must be replicated, global, replicated-job or global-job");
  if (mode.starts_with("global")) {
    service.deployment["kind"] = "system";
    return;
  }
  if (runs_once(service, deploy)) service.deployment["kind"] = "batch";
  service.deployment["replicas"] = deploy["replicas"] ? deploy["replicas"] : service.keys["scale"];
}

void add_restart(Service& service, const Section& deploy) {
  static const std::map<std::string, std::string> kPolicies{{"no", "never"},
                                                            {"false", "never"},
                                                            {"none", "never"},
                                                            {"always", "always"},
                                                            {"unless-stopped", "always"},
                                                            {"any", "always"},
                                                            {"on-failure", "on_failure"},
                                                            {"", "on_failure"}};
  const Section policy = checked(deploy, "restart_policy", {"condition max_attempts", "delay window"});
  const std::string written = policy["condition"] ? policy.text("condition") : service.keys.text("restart");
  const std::size_t colon = written.find(':');
  const std::string* restart = find_in(kPolicies, written.substr(0, colon));
  if (restart == nullptr && policy["condition"]) return policy.problem("condition", "must be none, on-failure or any");
  if (restart == nullptr) return service.keys.problem("restart", "must be no, always, on-failure or unless-stopped");
  const bool once = runs_once(service, deploy);
  service.deployment["restart"] = once && *restart == "always" ? "on_failure" : *restart;
  const Datum attempts = colon != std::string::npos
                             ? text_at(service.keys["restart"].offset(), written.substr(colon + 1))
                             : policy["max_attempts"];
  if (attempts && once) service.deployment["retries"] = attempts;
  if (attempts && !once)
    service.keys.diagnostics().warning(attempts.offset(),
                                       "a service that fails is started again without a limit, ever more slowly");
}

void add_gpus(Datum::Map& resources, const Section& request) {
  const std::optional<std::int64_t> count =
      request.text("count") == "all" || request.text("count") == "-1" ? std::nullopt : request.whole("count");
  const auto named = static_cast<std::int64_t>(request.texts("device_ids").size());
  if (!count)
    request.warning("", fmt::format("gets {} that Berth chooses; give a count for more",
                                    counted(std::max<std::int64_t>(named, 1), "GPU")));
  resources["gpu"] = text_at(request.offset(), count.value_or(std::max<std::int64_t>(named, 1)));
}

void add_counted_resources(Datum::Map& resources, const Section& keys, const Section& reserved) {
  constexpr Fates kDeviceKeys{"capabilities count device_ids driver", "options"};
  for (const Section& request : long_forms(keys, "gpus", kDeviceKeys, [](const std::string& all) {
         return Datum::Map{{"count", all}};
       }))
    add_gpus(resources, request);
  for (const Section& request : long_forms(reserved, "devices", kDeviceKeys, no_short_form)) {
    const bool is_gpu =
        request.text("driver") == "nvidia" || std::ranges::count(request.texts("capabilities"), "gpu") > 0;
    is_gpu ? add_gpus(resources, request) : request.unsupported("", "only GPUs can be asked for");
  }
  for (const Section& generic : long_forms(reserved, "generic_resources", {"discrete_resource_spec"}, no_short_form)) {
    const Section amount = checked(generic, "discrete_resource_spec", {"kind value"});
    resources[lower(amount.text("kind"))] = amount["value"];
  }
}

void add_resources(Service& service, const Section& deploy) {
  const Section& keys = service.keys;
  const Section both = checked(deploy, "resources", {"limits reservations"});
  const Section limited = checked(both, "limits", {"cpus memory", "", "pids"});
  const Section reserved = checked(both, "reservations", {"cpus memory devices generic_resources"});
  Datum::Map resources;
  Datum::Map limits;
  if (!is_blank(reserved["cpus"])) resources["cpu"] = reserved["cpus"];
  copy_size(resources, "memory", keys, "mem_reservation");
  copy_size(resources, "memory", reserved, "memory");
  for (const auto& [name, amount] : resources) limits[name] = "none";
  for (const Datum& cpus : {keys["cpus"], limited["cpus"]}) {
    if (!is_blank(cpus)) limits["cpu"] = cpus;
  }
  copy_size(limits, "memory", keys, "mem_limit");
  copy_size(limits, "memory", limited, "memory");
  add_counted_resources(resources, keys, reserved);
  service.deployment["resources"] = std::move(resources);
  service.deployment["limits"] = std::move(limits);
}

/// The node's label that stands for one of Swarm's attributes; or empty.
std::string label_for(const std::string& attribute) {
  static const std::map<std::string, std::string> kLabels{{"node.hostname", "unique.hostname"},
                                                          {"node.id", "node"},
                                                          {"node.role", "role"},
                                                          {"node.platform.os", "kernel.name"},
                                                          {"node.platform.arch", "kernel.arch"}};
  for (const std::string_view prefix : {"node.labels.", "engine.labels."}) {
    if (attribute.starts_with(prefix)) return attribute.substr(prefix.size());
  }
  return kLabels.contains(attribute) ? kLabels.at(attribute) : "";
}

void add_constraint(Service& service, const Section& placement, const Datum& written) {
  static const RE2 kConstraint(R"(\s*([\w.-]+)\s*(==|!=)\s*(\S.*?)\s*)");
  std::string attribute;
  std::string sign;
  std::string value;
  const bool is_text = written.type() == Datum::Type::Text;
  if (!is_text || !RE2::FullMatch(written.text(), kConstraint, &attribute, &sign, &value) ||
      label_for(attribute).empty())
    return placement.diagnostics().problem(written.offset(), "constraints", "write it like node.labels.class == ssd");
  // Any node is a worker, unless it is labelled as a manager.
  if (attribute == "node.role" && value == "worker")
    std::tie(sign, value) = std::pair(sign == "==" ? "!=" : "==", "manager");
  service.constraints.push_back(
      Datum(Datum::Map{{"attribute", label_for(attribute)}, {"operator", sign}, {"value", value}})
          .at(written.offset()));
}

void add_placement(Service& service, const Section& deploy) {
  const Section placement = checked(deploy, "placement", {"constraints preferences max_replicas_per_node"});
  for (const Datum& constraint : one_or_more(placement["constraints"])) add_constraint(service, placement, constraint);
  Datum::List spreads;
  for (const Section& preference : long_forms(placement, "preferences", {"spread"}, no_short_form)) {
    const std::string label = label_for(preference.text("spread"));
    if (label.empty()) preference.problem("spread", "write it like node.labels.zone");
    if (!label.empty()) spreads.push_back(Datum(Datum::Map{{"attribute", label}}).at(preference.offset()));
  }
  service.deployment["spreads"] = std::move(spreads);
  if (!is_blank(placement["max_replicas_per_node"]))
    service.deployment["max_per"] = Datum::Map{{"node", placement["max_replicas_per_node"]}};

  const std::vector<std::string> platform = split(service.keys.text("platform"), '/');
  if (!platform.empty() && platform[0] != "linux")
    return service.keys.unsupported("platform", "Berth runs only Linux containers");
  if (platform.size() > 1)
    service.constraints.emplace_back(
        Datum::Map{{"attribute", "cpu.arch"}, {"value", platform[1] == "x86_64" ? "amd64" : platform[1]}});
}

void add_update(Service& service, const Section& deploy) {
  const Section config = checked(deploy, "update_config", kUpdateKeys);
  const std::string order = config.text("order");
  const std::string on_failure = config.text("failure_action");
  if (!order.empty() && order != "start-first" && order != "stop-first")
    config.problem("order", "must be start-first or stop-first");
  if (on_failure == "continue") config.warning("failure_action", "an update that fails goes no further");
  if (runs_once(service, deploy)) return;
  const std::int64_t parallelism = config.whole("parallelism").value_or(1);
  const std::string together = std::to_string(parallelism == 0 ? limits::kReplicas : parallelism);
  Datum::Map update{{"max_surge", order == "start-first" ? together : "0"},
                    {"max_unavailable", order == "start-first" ? "0" : together},
                    {"auto_revert", Datum::boolean(on_failure == "rollback")}};
  copy_duration(update, "min_healthy", config,
                config.duration("delay") > config.duration("monitor") ? "delay" : "monitor");
  service.deployment["update"] = Datum(std::move(update)).at(config.offset());
}

}  // namespace

void find_dependencies(const Project& project, Relations& relations) {
  std::map<std::string, std::vector<std::string>> waits;
  for (const auto& [name, keys] : project.services()) {
    relations.depths[name] = 0;
    for (const auto& [other, dependency] : dependencies_of(keys)) {
      if (dependency.text("condition") == kCompleted) relations.run_once.insert(other);
      if (project.services().contains(other)) waits[name].push_back(other);
    }
  }
  // A cycle, which is refused later, ends this too.
  constexpr int kDeepest = 16;
  for (int round = 0; round < kDeepest; ++round) {
    for (const auto& [name, others] : waits) {
      for (const std::string& other : others)
        relations.depths[name] = std::max(relations.depths[name], relations.depths[other] + 1);
    }
  }
}

void add_dependencies(Service& service) {
  Datum::List after;
  for (const auto& [other, dependency] : dependencies_of(service.keys)) {
    const std::string condition = dependency.text("condition");
    const Section* keys = find_in(service.project.services(), other);
    if (keys == nullptr) {
      if (!dependency["required"] || dependency.flag("required"))
        dependency.problem("", "there is no such service, or its profile is not chosen");
      continue;
    }
    if (!condition.empty() && condition != "service_started" && condition != "service_healthy" &&
        condition != kCompleted)
      dependency.problem("condition", "must be service_started, service_healthy or service_completed_successfully");
    if (condition == "service_healthy" && !(*keys)["healthcheck"]["test"])
      dependency.warning(
          "condition",
          "it counts as healthy once it runs, since an image's own check is not run; give it a healthcheck");
    after.push_back(text_at(dependency.offset(), made_dns_safe(other)));
  }
  service.deployment["after"] = std::move(after);
}

void add_deploy(Service& service) {
  const Section deploy = checked(service.keys, "deploy", kDeployKeys);
  for (const auto step : {add_kind, add_restart, add_resources, add_placement, add_update}) step(service, deploy);
}

}  // namespace berth::compose
