#include "formats/kubernetes/inventory.h"

#include <algorithm>
#include <climits>

#include "formats/kubernetes/controller.h"
#include "formats/kubernetes/node.h"
#include "formats/kubernetes/requests.h"
#include "formats/kubernetes/volume_reach.h"
#include "model/find_in.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

constexpr auto kControllerKinds =
    names("Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "ReplicaSet", "ReplicationController");

std::optional<ObjectId> controller_of(Reader& in, const Value& object, const std::string& project) {
  for (const Value& owner : in.items(object["metadata"]["ownerReferences"])) {
    const bool controls = owner["controller"] ? is_true(in, owner["controller"])
                                              : std::ranges::count(kControllerKinds, owner["kind"].text) > 0;
    if (controls) return ObjectId{project, text_of(in, owner["kind"]), text_of(in, owner["name"])};
  }
  return std::nullopt;
}

/// Whether Helm would create it only for a test, a deletion or a rollback. One that has a uid exists already.
bool is_idle_hook(const Value& metadata) {
  const std::string_view hooks = metadata["annotations"]["helm.sh/hook"].text;
  const auto has = [&](std::string_view word) { return hooks.find(word) != std::string_view::npos; };
  return !hooks.empty() && !metadata["uid"] && !has("install") && !has("upgrade");
}

bool is_object(const Value& value) { return value["apiVersion"] && value["kind"]; }

}  // namespace

bool is_kubernetes(const Document& document) {
  return std::ranges::any_of(document.roots(), [](const Value& root) {
    return is_object(root.is_list() && root.size > 0 ? root.children().front() : root);
  });
}

void Inventory::add(Reader& in, const Value& object) {
  if (!object) return;
  const std::string_view kind = object["kind"].text;
  const bool is_list = object.is_list() || kind.ends_with("List") || (kind.empty() && object["items"]);
  if (!is_list) return add_object(in, object, kind);
  // The items of a PodList, as the API gives it, do not say what they are.
  const std::string_view implied = kind.substr(0, kind.size() - std::min<std::size_t>(kind.size(), 4));
  for (const Value& item : in.items(object.is_list() ? object : object["items"]))
    item["kind"] ? add(in, item) : add_object(in, item, implied);
}

void Inventory::add_object(Reader& in, const Value& object, std::string_view kind) {
  if (kind.empty()) return in.problem(object, "is not an object of Kubernetes, since it has no kind");
  if (kind == "Node") return add_node(in, object);
  const Value& metadata = object["metadata"];
  if (is_idle_hook(metadata)) {
    ++unread_[fmt::format("{} that is a hook of Helm", kind)];
    return;
  }
  ObjectId id{text_of(in, metadata["namespace"]), std::string(kind),
              text_of(in, metadata["name"] ? metadata["name"] : metadata["generateName"])};
  if (id.project.empty()) id.project = "default";
  // Another group may have a kind of the same name.
  const std::string_view version = object["apiVersion"].text;
  const std::string_view group = version.substr(0, version.find('/'));
  const bool is_built_in = group.find('.') == std::string_view::npos || group.ends_with(".k8s.io");
  const bool runs_pods = is_built_in && (kind == "Pod" || std::ranges::count(kControllerKinds, kind) > 0);
  if (runs_pods && id.name.empty()) return in.problem(object, "needs metadata.name");
  if (runs_pods) return kind == "Pod" ? add_pod(in, object, id) : add_controller(in, object, id);
  if (is_built_in && add_to_setting(in, object, id)) return;
  if (is_built_in && (kind == "ConfigMap" || kind == "Secret" || kind == "Service")) {
    companions_.insert_or_assign(std::move(id), object);
  } else {
    ++unread_[id.kind];
  }
}

void Inventory::add_node(Reader& in, const Value& object) {
  if (nodes_.size() == limits::kNodes) return in.problem(object, "more than the limit of 1,000,000 nodes");
  Remarks remarks;
  NodeSpec node = node_of(in, object, remarks);
  const Machine& machine = node.machine;
  if (!node_names_.insert(machine.name).second)
    return in.problem(object, fmt::format("there is already a node called {}", quote(machine.name)));
  for (const std::string& remark : remarks) node_remarks_[remark].push_back(machine.name);
  const auto hostname = machine.labels.find(kHostname);
  const bool has_hostname = hostname != machine.labels.end();
  setting_.hostnames_differ &= has_hostname && hostnames_.insert(hostname->second).second;
  setting_.hostnames_are_names &= has_hostname && hostname->second == machine.name;
  setting_.all_have_zones = (setting_.all_have_zones || !setting_.has_nodes) && machine.labels.contains(kZone);
  setting_.has_nodes = true;
  nodes_.push_back(std::move(node));
}

void Inventory::add_pod(Reader& in, const Value& object, const ObjectId& id) {
  const Value& metadata = object["metadata"];
  const Value& status = object["status"];
  if (status["phase"].text == "Succeeded" || status["phase"].text == "Failed" || metadata["deletionTimestamp"]) return;
  if (pod_names_.size() == limits::kReplicas) return in.problem(object, "more than the limit of 10,000,000 pods");
  if (!pod_names_.emplace(id.project, id.name).second)
    return in.problem(object, fmt::format("the Pod {} is given twice", quote(id.name)));
  const Value& spec = object["spec"];
  const std::size_t earlier_problems = in.problems();
  PodGroup::Member member{id.name, text_of(in, spec["nodeName"]), request_of_pod(in, spec), claims_of(in, spec)};
  if (in.problems() > earlier_problems) return;
  ObjectId owner = controller_of(in, object, id.project).value_or(id);
  if (owner.kind == "Node" || metadata["annotations"]["kubernetes.io/config.mirror"]) {
    owner = {id.project, kStaticPod, id.name};
    if (id.name.ends_with('-' + member.node)) owner.name.resize(id.name.size() - member.node.size() - 1);
  }

  // Each pod of a DaemonSet has a rule that names its node.
  if (owner.kind != "DaemonSet") member.fingerprint = fingerprint_of(object);
  PodGroup& group = pods_[owner];
  if (group.pods.empty() || metadata["creationTimestamp"].text > group.created) {
    group.shape = shape_of(in, object, id.project);
    group.created = metadata["creationTimestamp"].text;
  }
  for (const Value& condition : in.items(status["conditions"])) {
    if (condition["type"].text == "Ready" && condition["status"].text == "False")
      group.remarks.insert("a pod that is not ready is taken to be healthy");
    if (condition["type"].text.starts_with("PodResize"))
      group.remarks.insert("a pod that is being resized is counted at its new size");
  }
  group.pods.push_back(std::move(member));
}

void Inventory::add_controller(Reader& in, const Value& object, const ObjectId& id) {
  if (const auto owner = controller_of(in, object, id.project); owner && id.kind == "ReplicaSet") {
    owners_[id] = *owner;
  } else if (!controllers_.emplace(id, read_controller(in, object, id, find_in(setting_.running, id))).second) {
    in.problem(object, fmt::format("the {} {} is given twice", id.kind, quote(id.name)));
  }
}

bool Inventory::add_to_setting(Reader& in, const Value& object, const ObjectId& id) {
  const Value& spec = object["spec"];
  if (id.kind == "PersistentVolumeClaim") {
    setting_.claims[{id.project, id.name}] = {
        text_of(in, spec["volumeName"]), text_of(in, spec["storageClassName"]),
        std::ranges::count(spec["accessModes"].children(), "ReadWriteOncePod", &Value::text) > 0};
  } else if (id.kind == "PersistentVolume") {
    setting_.volumes[id.name] = reach_of_volume(in, object);
  } else if (id.kind == "StorageClass") {
    setting_.storage_classes[id.name] = reach_of_storage_class(in, object);
  } else if (id.kind == "PodDisruptionBudget") {
    ++setting_.budgets_read;
    std::vector<Setting::Budget>& budgets = setting_.budgets[id.project];
    std::erase_if(budgets, [&](const Setting::Budget& budget) { return budget.name == id.name; });
    budgets.push_back({id.name,
                       {{}, selector_of(in, spec["selector"])},
                       portion_of(in, spec["minAvailable"]),
                       portion_of(in, spec["maxUnavailable"])});
  } else if (id.kind == "PriorityClass") {
    setting_.priority_classes[id.name] = {whole_of(in, object["value"], INT_MIN, INT_MAX).value_or(0),
                                          object["preemptionPolicy"].text == "Never"};
    if (is_true(in, object["globalDefault"])) setting_.default_priority_class = id.name;
  } else if (id.kind == "Namespace") {
    setting_.namespaces[id.name] = labels_of(in, object["metadata"]["labels"]);
  } else {
    return false;
  }
  return true;
}

}  // namespace berth::kubernetes
