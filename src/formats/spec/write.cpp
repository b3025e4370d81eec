#include "formats/spec/write.h"

#include <cmath>

#include "model/text.h"

namespace berth {
namespace {

template <class T>
void put_unless(Json& map, const char* key, const T& value, const T& usual = {}) {
  if (value == usual) return;
  if constexpr (std::is_same_v<T, Duration>) {
    map[key] = spell(value);
  } else if constexpr (std::is_enum_v<T>) {
    map[key] = name_of(value);
  } else {
    map[key] = value;
  }
}

void put_unless_empty(Json& map, const char* key, Json value) {
  if (!value.empty()) map[key] = std::move(value);
}

Json cores(Millicores cpu) {
  return cpu.value % 1000 == 0 ? Json(cpu.value / 1000) : Json(static_cast<double>(cpu.value) / 1000);
}

Json write_condition(const Condition& condition) {
  Json rule{{"attribute", condition.attribute}};
  put_unless(rule, "operator", condition.op);
  if (takes_value(condition.op))
    rule["value"] = takes_list(condition.op) ? Json(condition.values) : Json(condition.values.at(0));
  return rule;
}

Json write_healthcheck(const HealthCheck& check) {
  const HealthCheck usual;
  Json out;
  put_unless(out, "path", check.path);
  put_unless(out, "tcp", check.tcp);
  put_unless(out, "command", check.command);
  put_unless(out, "interval", check.interval, usual.interval);
  put_unless(out, "timeout", check.timeout, usual.timeout);
  put_unless(out, "retries", check.retries, usual.retries);
  put_unless(out, "start_period", check.start_period, usual.start_period);
  return out;
}

void write_template(Json& out, const PodTemplate& pod, Kind kind) {
  const PodTemplate usual;
  put_unless(out, "image", pod.image);
  put_unless(out, "command", pod.command);
  put_unless(out, "args", pod.args);
  put_unless(out, "env", pod.env);
  put_unless(out, "expand", pod.expand);
  put_unless(out, "directories", pod.directories);
  put_unless(out, "secrets", pod.secrets);
  put_unless(out, "user", pod.user);
  for (const Port& port : pod.ports)
    out["ports"].push_back(port.host == 0 ? Json(port.port) : Json(fmt::format("{}:{}", port.host, port.port)));
  for (const Mount& volume : pod.volumes) {
    Json& item = out["volumes"].emplace_back();
    put_unless(item, "name", volume.name);
    put_unless(item, "path", volume.path);
    put_unless(item, "mount", volume.mount);
    put_unless(item, "readonly", volume.readonly);
    put_unless(item, "scratch", volume.scratch);
  }
  put_unless_empty(out, "resources", write_resources(pod.resources));
  put_unless(out, "restart", pod.restart, kind == Kind::Batch ? RestartPolicy::OnFailure : usual.restart);
  put_unless(out, "retries", pod.retries, usual.retries);
  put_unless(out, "stop_grace", pod.stop_grace, usual.stop_grace);
  put_unless(out, "stop_signal", pod.stop_signal);
  if (pod.stop_delay) out["stop_delay"] = spell(*pod.stop_delay);
  if (pod.healthcheck) out["healthcheck"] = write_healthcheck(*pod.healthcheck);
}

void write_rules(Json& out, const Rules& rules) {
  const Rules usual;
  put_unless(out, "movable", rules.movable, usual.movable);
  put_unless(out, "datacenters", rules.datacenters);
  put_unless(out, "node_pool", rules.node_pool, usual.node_pool);
  for (const Condition& constraint : rules.constraints) out["constraints"].push_back(write_condition(constraint));
  for (const Affinity& affinity : rules.affinities) {
    put_unless(out["affinities"].emplace_back(write_condition(affinity.condition)), "weight", affinity.weight,
               Affinity().weight);
  }
  for (const Spread& spread : rules.spreads) {
    Json& item = out["spreads"].emplace_back(Json{{"attribute", spread.attribute}});
    put_unless(item, "weight", spread.weight, Spread().weight);
    put_unless(item, "targets", spread.targets);
    put_unless(item, "max_skew", spread.max_skew);
  }
  put_unless(out, "max_per", rules.max_per);
  put_unless(out, "node_preference", rules.node_preference);
  if (rules.preference_required) out["node_preference_strength"] = "required";
  put_unless(out, "anti_affinity_group", rules.anti_affinity_group);
  if (rules.prefer_distinct_nodes) out["prefer_distinct_nodes"] = *rules.prefer_distinct_nodes;
  if (rules.strategy) out["strategy"] = name_of(*rules.strategy);
}

Json write_update(const UpdatePolicy& update) {
  const UpdatePolicy usual;
  Json out;
  put_unless(out, "max_surge", update.max_surge, usual.max_surge);
  put_unless(out, "max_unavailable", update.max_unavailable, usual.max_unavailable);
  put_unless(out, "min_healthy", update.min_healthy, usual.min_healthy);
  put_unless(out, "deadline", update.deadline, usual.deadline);
  put_unless(out, "auto_revert", update.auto_revert, usual.auto_revert);
  return out;
}

Json write_amount(const Resources& resources, Dimension d) {
  if (d == kCpu) return cores(resources.cpu);
  return d == kNetwork ? spell(resources.network) : spell(Bytes{resources[d]});
}

Json write_standing(const Standing& standing) {
  Json terms = Json::object();
  for (std::size_t i = 0; i < kWeightNames.size(); ++i) terms[std::string(kWeightNames[i])] = tidy(standing.terms[i]);
  Json spreads = Json::object();
  for (const auto& [attribute, term] : standing.spreads) spreads[attribute] = tidy(term);
  return {{"node", standing.node},
          {"crashed_here", standing.crashed_here},
          {"preferred", standing.preferred},
          {"group_pods", standing.group_pods},
          {"zero_shares", standing.zero_shares},
          {"rule_score", tidy(standing.rule_score)},
          {"affinity", standing.affinity},
          {"spreads", std::move(spreads)},
          {"marks", standing.marks},
          {"score", tidy(standing.score)},
          {"terms", std::move(terms)},
          {"pods", standing.pods}};
}

}  // namespace

Json write_spec(const Spec& spec) {
  const Spec usual;
  Json out;
  put_unless(out, "project", spec.project, usual.project);
  out["name"] = spec.name;
  put_unless(out, "kind", spec.kind);
  put_unless(out, "replicas", spec.replicas, usual.replicas);
  put_unless(out, "priority", spec.priority, spec.kind == Kind::System ? kSystemPriority : usual.priority);
  write_template(out, spec.pod, spec.kind);
  put_unless_empty(out, "update", write_update(spec.update));
  write_rules(out, spec.rules);
  return out;
}

Json write_resources(const Resources& resources) {
  Json out = Json::object();
  for (const Dimension d : kDimensions) {
    if (resources[d] > 0) out[std::string(name_of(d))] = write_amount(resources, d);
  }
  for (const auto& [name, count] : resources.countable) out[name] = count;
  return out;
}

Json write_node(const NodeSpec& node) {
  const Machine usual;
  const Machine& machine = node.machine;
  Json out{{"name", machine.name}};
  put_unless(out, "datacenter", machine.datacenter, usual.datacenter);
  put_unless(out, "pool", machine.pool, usual.pool);
  put_unless(out, "labels", machine.labels);
  Json capacity = write_resources(machine.capacity);
  for (const Dimension d : kDimensions) {
    if (machine.capacity[d] == 0) capacity[std::string(name_of(d))] = 0;
  }
  out["resources"] = std::move(capacity);
  put_unless_empty(out, "used", write_resources(node.used));
  put_unless(out, "max_pods", machine.max_pods, usual.max_pods);
  put_unless(out, "pods", node.pods);
  // Whole failures just now, and one as old as leaves the rest.
  for (double signal =
           node.failures.sum * std::exp(seconds(node.failures.as_of - Time{}) / seconds(FailureSignal::kDecay));
       signal > 0.001 && (!out.contains("failures") || out["failures"].size() < 10);) {
    const double part = std::min(1.0, signal);
    out["failures"].push_back(
        spell(Duration(std::llround(-std::log(part) * static_cast<double>(FailureSignal::kDecay.count())))));
    signal -= part;
  }
  if (node.status != NodeStatus::Ready) out["status"] = node.status == NodeStatus::Dead ? "dead" : "not_ready";
  put_unless(out, "cordoned", node.cordoned);
  put_unless(out, "containers", machine.runs_containers, true);
  return out;
}

Json write_config(const Config& config) {
  Json out;
  for (const auto& [key, text] : settings_of(config)) {
    Json* place = &out;
    for (const std::string& step : split(key, '.')) place = &(*place)[step];
    const Json typed = parse_or_discard(text);
    *place = typed.is_discarded() ? Json(text) : typed;
  }
  return out;
}

Json write_explanation(const Explanation& explanation) {
  Json ranked = Json::array();
  for (const Standing& standing : explanation.ranked) ranked.push_back(write_standing(standing));
  return {{"line", explanation.line}, {"decided_by", kRuleLines.at(explanation.line)}, {"ranked", std::move(ranked)}};
}

}  // namespace berth
