#include "formats/kubernetes/workload_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/foreign/rewriting.h"
#include "formats/kubernetes/node.h"
#include "model/find_in.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

/// A selector's list of namespaces cannot be empty, since that means its own.
void set_projects(PodSelector& selector, const std::set<std::string>& projects) {
  selector.projects.assign(projects.begin(), projects.end());
  if (projects.empty()) selector.labels.push_back(never());
}

void resolve_namespaces(Workload& workload, const Setting& setting) {
  constexpr const char* kOwnName = "kubernetes.io/metadata.name";
  for (std::size_t i = 0; i < workload.shape->namespace_tests.size(); ++i) {
    const std::optional<std::vector<Condition>>& tests = workload.shape->namespace_tests[i];
    PodSelector& selector = workload.spec.rules.neighbours[i].pods;
    if (!tests) continue;
    if (tests->empty()) {
      selector.projects = {std::string(kEveryProject)};
      continue;
    }
    std::set<std::string> chosen(selector.projects.begin(), selector.projects.end());
    std::map<std::string, Labels> known = setting.namespaces;
    for (const std::string& name : setting.projects) known[name];
    for (auto& [name, labels] : known) {
      labels[kOwnName] = name;
      if (PodSelector{{}, *tests}.selects({.rules = {.pod_labels = labels}}, Spec().project)) chosen.insert(name);
    }
    if (setting.namespaces.empty() && std::ranges::count(*tests, kOwnName, &Condition::attribute) < std::ssize(*tests))
      workload.remarks.insert("a namespaceSelector tests labels, and no namespace is given; list the namespaces too");
    set_projects(selector, chosen);
  }
}

/// In Kubernetes a pod counts for one term of a required pod affinity only if it is selected by them all.
void join_required_affinities(Spec& spec) {
  std::vector<PodSelector*> selectors;
  for (NeighbourRule& rule : spec.rules.neighbours) {
    if (rule.relation == Relation::Near && rule.is_required()) selectors.push_back(&rule.pods);
  }
  if (selectors.size() < 2) return;
  PodSelector joined{.projects = {std::string(kEveryProject)}};
  for (const PodSelector* selector : selectors) {
    std::ranges::copy(selector->labels, std::back_inserter(joined.labels));
    std::set<std::string> projects(selector->projects.begin(), selector->projects.end());
    if (projects.empty()) projects.insert(spec.project);
    if (projects.contains(std::string(kEveryProject))) continue;
    if (std::ranges::count(joined.projects, kEveryProject) == 0)
      std::erase_if(projects, [&](const std::string& name) { return std::ranges::count(joined.projects, name) == 0; });
    set_projects(joined, projects);
  }
  if (joined.projects == std::vector{spec.project}) joined.projects.clear();
  for (PodSelector* selector : selectors) *selector = joined;
}

/// Berth's host ports are numbers, whatever the protocol and the address. Those that need more are told apart by a
/// label, from which other pods keep away.
void add_host_ports(Spec& spec, const PodShape& shape) {
  std::map<std::string, std::set<std::string>> addresses;
  for (const auto& [port, protocol, address] : shape.host_ports) {
    addresses[fmt::format("host-port/{}/{}", port, protocol)].insert(address.empty() ? "any" : address);
    if (protocol == "TCP" && address.empty()) spec.pod.ports.push_back({port, port});
  }
  for (auto& [label, used] : addresses) {
    const bool takes_all = used.size() > 1 || used.contains("any");
    const std::string& value = spec.rules.pod_labels[label] = takes_all ? "any" : *used.begin();
    if (label.ends_with("/TCP") && used.contains("any")) continue;
    const Condition clashes =
        takes_all ? Condition{label, Operator::IsSet, {}} : Condition{label, Operator::In, {"any", value}};
    spec.rules.neighbours.push_back({Relation::AwayFrom, {{}, {clashes}, {std::string(kEveryProject)}}, kNameField});
  }
}

void attach(Workload& workload, const Setting& setting, const std::string& name, std::optional<int> replica,
            const std::string* new_claims_class = nullptr) {
  const Setting::Claim* claim = find_in(setting.claims, Qualified(workload.id.project, name));
  const Setting::Reach* reach = nullptr;
  if (claim != nullptr && !claim->volume.empty()) {
    reach = find_in(setting.volumes, claim->volume);
    if (reach == nullptr && setting.has_nodes)
      workload.remarks.insert("the volume of a claim is not given, so any node is taken to reach it; list the pv too");
  } else if (claim != nullptr || new_claims_class != nullptr) {
    reach = find_in(setting.storage_classes, claim != nullptr ? claim->storage_class : *new_claims_class);
    if (setting.has_nodes)
      workload.remarks.insert("a claim is not bound yet; its volume is taken to be made wherever the pod goes");
  } else if (setting.has_nodes) {
    workload.remarks.insert("a claim is not given, so any node is taken to reach its volume; list the pvc and pv too");
  }
  if (claim != nullptr && claim->is_for_one_pod && !replica)
    workload.remarks.insert("ReadWriteOncePod is not used: another pod that has the claim does not keep it waiting");
  for (const Alternatives& alternatives : reach != nullptr ? *reach : Setting::Reach())
    workload.spec.rules.attachments.push_back({name, replica, alternatives});
}

void add_attachments(Workload& workload, const Setting& setting) {
  const auto is_common = [&](const std::string& claim) {
    const bool is_one_replicas =
        workload.id.kind == "StatefulSet" && !workload.replicas.empty() &&
        std::ranges::any_of(workload.replicas, [&](const auto& each) { return claim.ends_with('-' + each.pod->name); });
    return !is_one_replicas && std::ranges::all_of(workload.replicas, [&](const Workload::Replica& each) {
      return std::ranges::count(each.pod->claims, claim) > 0;
    });
  };
  std::set<std::string> common;
  std::ranges::copy_if(workload.shape->claims, std::inserter(common, common.end()), is_common);
  for (const std::string& claim : common) attach(workload, setting, claim, std::nullopt);
  if (workload.spec.kind == Kind::System) return;
  std::set<int> with_pods;
  for (const auto& [number, pod] : workload.replicas) {
    with_pods.insert(number);
    for (const std::string& claim : pod->claims) {
      if (!common.contains(claim)) attach(workload, setting, claim, number);
    }
  }
  if (workload.controller == nullptr) return;
  for (const auto& [stem, storage_class] : workload.controller->claim_templates) {
    for (int replica = 0; replica < std::min<int>(workload.spec.replicas, limits::kAttachments); ++replica) {
      const std::string claim =
          fmt::format("{}-{}-{}", stem, workload.id.name, replica + workload.controller->first_ordinal);
      if (!with_pods.contains(replica)) attach(workload, setting, claim, replica, &storage_class);
    }
  }
}

/// A DaemonSet's pods each name their node, in place of the template's node affinity.
void set_daemon_rules(Workload& workload, const Setting& setting) {
  Rules& rules = workload.spec.rules;
  if (workload.controller != nullptr) {
    rules.any_of = workload.controller->shape.rules.any_of;
  } else {
    Condition where{kNameField, Operator::In, {}};
    for (const Workload::Replica& replica : workload.replicas) where.values.push_back(replica.pod->node);
    rules.any_of = {{where}};
    workload.remarks.insert("its DaemonSet is not given, so it is kept to the nodes that it is on");
  }
  if (!setting.has_nodes) return;
  for (const char* state : {"not-ready", "unreachable"})
    rules.tolerations.push_back({fmt::format("node.kubernetes.io/{}", state), std::nullopt, TaintEffect::NoExecute});
  for (const char* state : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"})
    rules.tolerations.push_back({fmt::format("node.kubernetes.io/{}", state), std::nullopt, TaintEffect::NoSchedule});
}

/// On Berth's own nodes, the well-known labels have other names.
void rename_test(Condition& test, const Setting& setting) {
  static const std::map<std::string, std::string> kKernelNames{{"amd64", "x86_64"}, {"arm64", "aarch64"}};
  std::string& label = test.attribute;
  if (label == kNameField || (label == kHostname && setting.hostnames_are_names)) {
    label = "node";
  } else if (setting.has_nodes) {
    label = kept_label_name(label);
  } else if (label == "kubernetes.io/arch" || label == "beta.kubernetes.io/arch") {
    label = "cpu.arch";
    for (std::string& value : test.values) value = kKernelNames.contains(value) ? kKernelNames.at(value) : value;
  } else if (label == "kubernetes.io/os" || label == "beta.kubernetes.io/os") {
    const bool suits_linux =
        PodSelector{{}, {test}}.selects({.rules = {.pod_labels = {{label, "linux"}}}}, Spec().project);
    if (suits_linux) test = {"node", Operator::IsSet, {}};
  }
}

void rename_labels(Rules& rules, const Setting& setting) {
  const auto rename_all = [&](std::vector<Condition>& tests) {
    for (Condition& test : tests) rename_test(test, setting);
  };
  const auto rename_topology = [&](std::string& label) {
    label = label == kNameField || (label == kHostname && setting.hostnames_differ) ? "node"
            : setting.has_nodes                                                     ? kept_label_name(label)
                                                                                    : label;
  };
  rename_all(rules.constraints);
  std::erase(rules.constraints, Condition{"node", Operator::IsSet, {}});
  std::ranges::for_each(rules.any_of, rename_all);
  for (Attachment& attachment : rules.attachments) std::ranges::for_each(attachment.any_of, rename_all);
  for (Affinity& affinity : rules.affinities) {
    rename_test(affinity.condition, setting);
    rename_all(affinity.also);
  }
  for (Spread& spread : rules.spreads) rename_topology(spread.attribute);
  for (NeighbourRule& rule : rules.neighbours) rename_topology(rule.attribute);
}

}  // namespace

void set_rules(Workload& workload, const Setting& setting, Fidelity fidelity) {
  const PodShape& shape = *workload.shape;
  Spec& spec = workload.spec;
  Rules& rules = spec.rules = shape.rules;
  spec.pod.image = shape.image;
  spec.pod.resources = shape.request;
  rules.node_pool = "all";
  rules.movable = false;
  resolve_namespaces(workload, setting);
  join_required_affinities(spec);
  add_attachments(workload, setting);
  if (workload.id.kind == "DaemonSet") set_daemon_rules(workload, setting);
  // A running pod's nodeName is only where it was put.
  const PodShape* written = workload.controller != nullptr ? &workload.controller->shape : nullptr;
  if (written == nullptr && workload.id.kind == "Pod" && !workload.is_in_snapshot) written = &shape;
  rules.node_preference = written != nullptr ? written->node_name : "";
  rules.preference_required = !rules.node_preference.empty();
  if (fidelity == Fidelity::Rehearsal) {
    add_host_ports(spec, shape);
    rules.never_replaced = workload.id.kind == "Pod";
    // As the scheduler does by default.
    if (!shape.has_spread_constraints && setting.all_have_zones && spec.kind == Kind::Service && spec.replicas > 1)
      rules.spreads.push_back({kZone});
  }
  rename_labels(rules, setting);
  if (rules.any_of.size() != 1) return;
  std::ranges::move(rules.any_of.front(), std::back_inserter(rules.constraints));
  rules.any_of.clear();
}

}  // namespace berth::kubernetes
