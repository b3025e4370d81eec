#include <algorithm>
#include <optional>

#include "formats/nomad/group.h"
#include "model/condition.h"
#include "model/host_volumes.h"
#include "model/pattern.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

constexpr std::size_t kLongestJobId = 200;

/// A constraint or an affinity, with its short forms spelled out.
struct Comparison {
  std::string attribute;
  std::string op;
  std::string value;
};

Comparison comparison_in(const Stanza& rule) {
  Comparison found{rule.text("attribute"), rule.text("operator"), rule.text("value")};
  for (const char* op :
       {"version", "semver", "regexp", "set_contains", "set_contains_all", "set_contains_any", "distinct_hosts"}) {
    if (rule[op]) found = {found.attribute, op, rule.text(op)};
  }
  if (rule["distinct_property"]) found = {rule.text("distinct_property"), "distinct_property", found.value};
  if (found.op.empty()) found.op = "=";
  return found;
}

/// The node label for an attribute, or nothing where it is not one. `only_groups` is set where the label only groups
/// nodes, as in a spread, so that the node's name can stand in for its id.
std::optional<std::string> label_for(const std::string& attribute, bool only_groups) {
  if (attribute == "${node.unique.id}") return only_groups ? "node" : "unique.id";
  if (attribute == "${device.model}") return "model";
  const auto label = label_of(attribute);
  return label && attribute.starts_with("${") ? std::optional(*label) : std::nullopt;
}

/// Nomad names architectures as Go does (amd64) and Berth as the kernel does (x86_64), so the test is made to match
/// both.
void add_kernel_names(Datum::Map& condition, const Comparison& comparison, hcl::Allowance& allowance) {
  const auto op = operator_named(comparison.op);
  const bool listed = op == Operator::Equal || op == Operator::NotEqual || op == Operator::SetContainsAny;
  if (!listed && op != Operator::Regexp) return;
  const Condition test{"", listed ? Operator::In : Operator::Regexp,
                       listed ? split(comparison.value, ',') : std::vector{comparison.value}};
  if (!listed) allowance.take_steps(2 * cost_of(test).value_or(cost_to_parse(comparison.value)));
  const auto named = compile(test);
  std::string value = comparison.value;
  for (const auto& [go, kernel] : {std::pair{"amd64", "x86_64"}, {"arm64", "aarch64"}}) {
    if (named && (*named)(go) && !(*named)(kernel))
      value += fmt::format(fmt::runtime(listed ? ",{}" : "|^{}$"), kernel);
  }
  if (value == comparison.value) return;
  condition["value"] = value;
  if (listed) condition["operator"] = op == Operator::NotEqual ? "not_in" : "in";
}

class RuleGatherer {
 public:
  explicit RuleGatherer(Group& group) : group_(group) {}

  void take(const Stanza& level) {
    for (const Stanza& rule : level.blocks("constraint")) take_constraint(rule, level.type() == "job");
    for (const Stanza& rule : level.blocks("affinity")) {
      auto affinity = condition(rule, comparison_in(rule));
      if (!affinity) rule.ignored("");
      if (!affinity) continue;
      (*affinity)["weight"] = rule["weight"];
      affinities_.push_back(Datum(std::move(*affinity)).at(rule.offset()));
    }
  }

  void take_device(const Stanza& device) {
    take(device);
    const std::vector<std::string> parts = split(device.label(), '/');
    if (parts.size() < 3) return;
    add_constraint(device, {{"attribute", "model"}, {"value", join(std::span(parts).subspan(2), "/")}});
  }

  /// Of two spreads over one label, the first is kept.
  void take_spreads(const Stanza& level) {
    for (const Stanza& rule : level.blocks("spread")) {
      const auto label = label_for(rule.text("attribute"), true);
      if (!label || !spread_labels_.insert(*label).second) {
        rule.ignored("");
        continue;
      }
      Datum::Map targets;
      const std::vector<Stanza> stanzas = rule.blocks("target");
      std::int64_t sum = 0;
      for (const Stanza& target : stanzas) sum += target.whole("percent").value_or(0);
      for (const Stanza& target : stanzas) {
        // `*` stands for every other value. Berth gives those whatever the other targets leave of 100.
        if (target.label() == "*" && sum != 100) target.ignored("percent");
        if (target.label() == "*") continue;
        const Datum percent = text_at(target.offset(), target.whole("percent").value_or(0));
        if (!targets.emplace(target.label(), percent).second) target.problem("", "is given twice; keep one");
      }
      Datum::Map spread{{"attribute", *label}, {"weight", rule["weight"]}, {"targets", std::move(targets)}};
      spreads_.push_back(Datum(std::move(spread)).at(rule.offset()));
    }
  }

  /// A volume that no task mounts still decides where the group may go.
  void take_volume(const Stanza& volume) {
    const auto mounts_it = [&](const Stanza& task) {
      return std::ranges::any_of(task.blocks("volume_mount"),
                                 [&](const Stanza& mount) { return mount.text("volume") == volume.label(); });
    };
    if (is_host_volume(volume) && std::ranges::none_of(group_.tasks, mounts_it))
      add_constraint(volume, {{"attribute", host_volume_label(volume.text("source"))}, {"operator", "is_set"}});
  }

  void finish() {
    Datum::Map& deployment = group_.deployment;
    deployment["constraints"] = std::move(constraints_);
    deployment["affinities"] = std::move(affinities_);
    deployment["spreads"] = std::move(spreads_);
    deployment["max_per"] = std::move(caps_);
  }

 private:
  std::optional<Datum::Map> condition(const Stanza& rule, Comparison comparison) {
    const bool symmetric =
        operator_named(comparison.op) == Operator::Equal || operator_named(comparison.op) == Operator::NotEqual;
    if (symmetric && !comparison.attribute.starts_with("${")) std::swap(comparison.attribute, comparison.value);
    const auto label = label_for(comparison.attribute, false);
    if (!label || comparison.value.starts_with("${")) return std::nullopt;
    Datum::Map made{{"attribute", *label}, {"operator", text_at(rule["operator"].offset(), comparison.op)}};
    if (comparison.op != "is_set" && comparison.op != "is_not_set")
      made["value"] = text_at(rule["value"].offset(), comparison.value);
    if (label == "cpu.arch") add_kernel_names(made, comparison, group_.pattern_allowance);
    if (comparison.attribute.starts_with("${meta.") && (label == "node" || label == "datacenter" || label == "pool"))
      rule.diagnostics().warning(
          rule.offset(),
          fmt::format("{} is read as Berth's own label \"{}\", which every node has", comparison.attribute, *label));
    return made;
  }

  void add_constraint(const Stanza& rule, Datum::Map constraint) {
    constraints_.push_back(Datum(std::move(constraint)).at(rule.offset()));
  }

  void take_constraint(const Stanza& rule, bool of_job) {
    const Comparison comparison = comparison_in(rule);
    const bool hosts = comparison.op == "distinct_hosts";
    if (hosts && (lower(comparison.value) == "false" || comparison.value == "0")) return;
    if (hosts || comparison.op == "distinct_property") {
      const auto label = hosts ? "node" : label_for(comparison.attribute, true);
      if (label)
        return cap(rule, *label, hosts || comparison.value.empty() ? 1 : rule.whole("value", 1).value_or(1), of_job);
    } else if (auto constraint = condition(rule, comparison)) {
      return add_constraint(rule, std::move(*constraint));
    }
    rule.unsupported("", "Berth compares one label of a node, such as ${meta.rack}, with a fixed value");
  }

  void cap(const Stanza& rule, const std::string& label, std::int64_t most, bool of_job) {
    Datum& earlier = caps_[label];
    if (!earlier || earlier.as_integer() > most) earlier = text_at(rule.offset(), most);
    if (!of_job || !group_.has_siblings) return;
    if (label == "node" && most == 1) {
      group_.deployment["exclusive"] = "job " + job_id(group_.job).substr(0, kLongestJobId);
    } else {
      rule.diagnostics().unsupported(rule.offset(), "constraint across groups",
                                     "across groups Berth keeps pods apart only by node; move it into each group");
    }
  }

  Group& group_;
  Datum::List constraints_;
  Datum::List affinities_;
  Datum::List spreads_;
  std::set<std::string> spread_labels_;
  Datum::Map caps_;
};

}  // namespace

void add_rules(Group& group) {
  const std::vector<std::string> datacenters = group.job.texts("datacenters");
  if (std::ranges::count(datacenters, "*") == 0) group.deployment["datacenters"] = group.job["datacenters"];
  if (!group.job.text("node_pool").empty()) group.deployment["node_pool"] = group.job["node_pool"];
  group.deployment["prefer_distinct_nodes"] = Datum::boolean(true);

  RuleGatherer rules(group);
  rules.take(group.job);
  rules.take(group.stanza);
  for (const Stanza& task : group.tasks) {
    rules.take(task);
    for (const Stanza& device : task.block("resources").blocks("device")) rules.take_device(device);
  }
  for (const Stanza& volume : group.stanza.blocks("volume")) rules.take_volume(volume);
  rules.take_spreads(group.stanza);
  rules.take_spreads(group.job);
  rules.finish();
}

}  // namespace berth::nomad
