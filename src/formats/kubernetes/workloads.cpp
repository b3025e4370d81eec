#include "formats/kubernetes/workloads.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/foreign/rewriting.h"
#include "formats/kubernetes/budgets.h"
#include "formats/kubernetes/controller.h"
#include "formats/kubernetes/priorities.h"
#include "formats/kubernetes/workload_rules.h"
#include "model/find_in.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

/// The Deployment behind a ReplicaSet, by the ReplicaSet's own word or else by its name.
ObjectId top_owner(const Inventory& inventory, const ObjectId& owner, const PodGroup& group) {
  if (const ObjectId* above = find_in(inventory.owners(), owner)) return *above;
  const std::string* hash = find_in(group.shape.rules.pod_labels, std::string("pod-template-hash"));
  if (owner.kind != "ReplicaSet" || inventory.controllers().contains(owner) || hash == nullptr ||
      !owner.name.ends_with('-' + *hash))
    return owner;
  return {owner.project, "Deployment", owner.name.substr(0, owner.name.size() - hash->size() - 1)};
}

std::vector<Workload> gather(const Inventory& inventory) {
  std::map<ObjectId, Workload> all;
  std::map<ObjectId, const PodGroup*> newest;
  for (const auto& [owner, group] : inventory.pods()) {
    const ObjectId id = top_owner(inventory, owner, group);
    Workload& workload = all.try_emplace(id, Workload{id}).first->second;
    if (const PodGroup*& best = newest[id]; best == nullptr || group.created > best->created) best = &group;
    workload.shape = &newest[id]->shape;
    workload.remarks.insert(group.remarks.begin(), group.remarks.end());
    for (const PodGroup::Member& pod : group.pods) workload.replicas.push_back({0, &pod});
  }
  for (const auto& [id, controller] : inventory.controllers()) {
    // In a snapshot, a CronJob's work is the Jobs that it has started.
    const bool is_idle = controller.is_idle || (id.kind == "CronJob" && inventory.is_snapshot());
    if ((is_idle && !all.contains(id)) || controller.shape.spec == nullptr) continue;
    all.try_emplace(id, Workload{id, nullptr, &controller.shape}).first->second.controller = &controller;
  }
  std::vector<Workload> workloads;
  workloads.reserve(all.size());
  for (auto& [id, workload] : all) workloads.push_back(std::move(workload));
  return workloads;
}

/// A StatefulSet's pods keep their ordinals. Others are numbered with those that run first, as the rest go first.
void number_replicas(Workload& workload) {
  std::ranges::stable_partition(workload.replicas, [](const auto& replica) { return !replica.pod->node.empty(); });
  std::set<int> ordinals;
  const int first = workload.controller != nullptr ? workload.controller->first_ordinal : 0;
  for (Workload::Replica& replica : workload.replicas) {
    const std::string& name = replica.pod->name;
    const std::int64_t ordinal = to_integer(name.substr(name.rfind('-') + 1)).value_or(-1) - first;
    if (ordinal >= 0 && ordinal < limits::kReplicas) ordinals.insert(replica.number = static_cast<int>(ordinal));
  }
  if (workload.id.kind == "StatefulSet" && ordinals.size() == workload.replicas.size()) return;
  int next = 0;
  for (Workload::Replica& replica : workload.replicas) replica.number = next++;
}

void set_kind_and_count(Workload& workload) {
  constexpr auto kKnownOwners = names("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "Pod");
  Spec& spec = workload.spec;
  const std::string& kind = workload.id.kind;
  const auto pods = static_cast<int>(workload.replicas.size());
  spec.replicas = workload.controller != nullptr ? workload.controller->replicas : pods;
  spec.update = workload.controller != nullptr ? workload.controller->update : default_update(pods);
  if (kind == "DaemonSet" || kind == kStaticPod) {
    spec.kind = Kind::System;
    spec.replicas = 1;
  } else if (kind == "Job" || kind == "CronJob") {
    spec.kind = Kind::Batch;
    spec.pod.restart = RestartPolicy::OnFailure;
    if (pods > 0) spec.replicas = pods;
    if (pods == 0) spec.parallelism = workload.controller->parallelism;
  } else if (std::ranges::count(kKnownOwners, kind) == 0) {
    workload.remarks.insert(fmt::format("its pods belong to a {}, which is taken to replace them", printable(kind)));
  }
}

void note_differences(Workload& workload) {
  for (const Workload::Replica& replica : workload.replicas) {
    if (replica.pod->request != workload.shape->request)
      workload.remarks.insert(
          "its pods ask for different amounts; each is counted as it is, and replaced by one like the newest");
    if (replica.pod->fingerprint != workload.replicas.front().pod->fingerprint)
      workload.remarks.insert("its pods differ in their labels or rules; all are given those of the newest");
  }
}

/// A kubelet starts them whatever their rules. Those that every node has are expected on any new node too.
void keep_static_pods_in_place(Workload& workload, std::size_t nodes) {
  Rules& rules = workload.spec.rules;
  rules.any_of.clear();
  rules.constraints.clear();
  rules.tolerations = {Toleration()};
  if (nodes > 1 && workload.replicas.size() == nodes) return;
  Condition& where = rules.constraints.emplace_back(Condition{"node", Operator::In, {}});
  for (const Workload::Replica& replica : workload.replicas) where.values.push_back(replica.pod->node);
}

/// A snapshot's controller is remembered. A manifest of it gets what admission added to its pods, and makes a new
/// version if any field of its template differs.
void relate_to_what_runs(Workload& workload, Setting& setting) {
  const Controller& controller = *workload.controller;
  PodTemplate& pod = workload.spec.pod;
  workload.spec.update.strict = true;
  if (workload.is_in_snapshot) {
    setting.running[workload.id] = {controller.replicas, controller.digest, controller.shape.request,
                                    pod.resources,       pod.image,         pod.ports};
    return;
  }
  const Setting::Running* running = find_in(setting.running, workload.id);
  if (running == nullptr) return;
  if (pod.resources == running->written_request && running->digest.includes(controller.digest)) {
    pod.resources = running->request;
    pod.image = running->image;
    pod.ports = running->ports;
    return;
  }
  pod.env["TEMPLATE"] = "changed";
  for (const Dimension d : kDimensions) {
    const std::int64_t added = running->request[d] - running->written_request[d];
    if (added <= 0) continue;
    pod.resources[d] += added;
    workload.remarks.insert("its pods ask for more than their template does, as with a sidecar; so will the new ones");
  }
}

/// Berth's names are shorter, have no dots, and are not told apart by their kinds.
void give_names(std::vector<Workload>& workloads, Setting& setting) {
  constexpr std::size_t kLongestStem = 54;
  std::set<Qualified> taken;
  for (const auto& [id, name] : setting.names) taken.emplace(made_dns_safe(id.project), name);
  // Those that can keep their names do.
  for (const bool is_renaming : {false, true}) {
    for (Workload& workload : workloads) {
      const ObjectId& id = workload.id;
      Spec& spec = workload.spec;
      spec.project = made_dns_safe(id.project).empty() ? "default" : made_dns_safe(id.project);
      std::string name = made_dns_safe(id.name);
      if (setting.names.contains(id) || (!is_renaming && (name != id.name || taken.contains({spec.project, name}))))
        continue;
      const std::string stem = made_dns_safe(made_dns_safe(id.name + '-' + id.kind).substr(0, kLongestStem));
      for (int number = 1; name.empty() || !taken.emplace(spec.project, name).second; ++number)
        name = number == 1 ? stem : fmt::format("{}-{}", stem, number);
      if (name != id.name) workload.remarks.insert("it is renamed, to be short, DNS-safe and the only one of its name");
      setting.names[id] = name;
    }
  }
  for (Workload& workload : workloads) workload.spec.name = setting.names.at(workload.id);
}

std::string some_of(const std::vector<std::string>& subjects) {
  constexpr std::size_t kMostNamed = 3;
  const std::size_t named = std::min(subjects.size(), kMostNamed);
  const std::string text = printable(join(std::span(subjects).first(named), ", "));
  return named == subjects.size() ? text : fmt::format("{} and {} more", text, subjects.size() - named);
}

}  // namespace

std::vector<Workload> workloads_of(Inventory& inventory, Fidelity fidelity) {
  Setting& setting = inventory.setting();
  std::vector<Workload> workloads = gather(inventory);
  give_names(workloads, setting);
  for (Workload& workload : workloads) setting.projects.insert(workload.id.project);
  for (Workload& workload : workloads) {
    workload.remarks.insert(workload.shape->remarks.begin(), workload.shape->remarks.end());
    workload.is_in_snapshot = inventory.is_snapshot();
    if (workload.controller != nullptr && !workload.is_in_snapshot)
      workload.remarks.insert(workload.controller->remarks.begin(), workload.controller->remarks.end());
    number_replicas(workload);
    set_kind_and_count(workload);
    note_differences(workload);
    set_rules(workload, setting, fidelity);
    if (workload.id.kind == kStaticPod) keep_static_pods_in_place(workload, inventory.node_count());
    if (fidelity == Fidelity::Rehearsal && workload.controller != nullptr) relate_to_what_runs(workload, setting);
  }
  set_priorities(workloads, setting);
  set_budgets(workloads, setting, fidelity);
  return workloads;
}

std::vector<std::string> warnings_of(const Inventory& inventory, const std::vector<Workload>& workloads,
                                     const std::string& file) {
  constexpr std::size_t kMostRemarks = 50;
  std::map<std::string, std::vector<std::string>> subjects = inventory.node_remarks();
  for (const Workload& workload : workloads) {
    for (const std::string& remark : workload.remarks) subjects[remark].emplace_back(short_key(workload.spec.key()));
  }
  for (const auto& [id, controller] : inventory.controllers()) {
    if (id.kind == "CronJob" && inventory.is_snapshot())
      subjects["a CronJob starts no further Job"].push_back(id.project + '/' + id.name);
    if (controller.is_idle && !inventory.is_snapshot())
      subjects["it is suspended or has ended, and is left out"].push_back(id.project + '/' + id.name);
  }
  std::vector<std::string> warnings;
  for (const auto& [remark, names] : subjects) {
    if (warnings.size() < kMostRemarks) warnings.push_back(fmt::format("{}: {}: {}", file, some_of(names), remark));
  }
  if (subjects.size() > kMostRemarks)
    warnings.push_back(fmt::format("{}: and {} more", file, subjects.size() - kMostRemarks));
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : inventory.unread()) kinds.push_back(fmt::format("{} ({})", printable(kind), count));
  if (!kinds.empty()) warnings.push_back(fmt::format("{}: kinds that are not used: {}", file, join(kinds, ", ")));
  return warnings;
}

}  // namespace berth::kubernetes
