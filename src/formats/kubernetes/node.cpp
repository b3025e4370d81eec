#include "formats/kubernetes/node.h"

#include "formats/keys/node_values.h"
#include "formats/kubernetes/requests.h"

namespace berth::kubernetes {
namespace {

void add_taints(Reader& in, const Value& spec, Labels& labels) {
  for (const Value& item : in.items(spec["taints"])) {
    Taint taint{"", text_of(in, item["value"])};
    if (in.read_name(in.required(item, "key"), taint.key) && in.choose(in.required(item, "effect"), taint.effect))
      labels.insert(taint.as_label());
  }
  // A pod may tolerate this, as none can a cordon of Berth's.
  if (is_true(in, spec["unschedulable"])) labels.insert(Taint{"node.kubernetes.io/unschedulable"}.as_label());
}

}  // namespace

std::string kept_label_name(const std::string& label) {
  const bool is_taken =
      label == "node" || label == "pool" || label == "datacenter" || label.starts_with(kTaintLabelPrefix);
  return is_taken ? "kubernetes:" + label : label;
}

NodeSpec node_of(Reader& in, const Value& object, Remarks& remarks) {
  NodeSpec node;
  Machine& machine = node.machine;
  in.read_name(in.required(in.required(object, "metadata"), "name"), machine.name);
  for (const Value& label : in.members(object["metadata"]["labels"])) {
    const std::string name(label.key);
    const std::string value = label_value(in, label);
    if (const auto set = set_label(machine, kept_label_name(name), value); !set) in.problem(label, set.error().message);
    if (name == "pool" || name == "datacenter") machine.set_label(name, value);
  }
  add_taints(in, object["spec"], machine.labels);

  const Value& status = object["status"];
  const Value& allocatable = status["allocatable"] ? status["allocatable"] : status["capacity"];
  if (!allocatable) remarks.insert("it has no status.allocatable, so nothing fits on it");
  machine.capacity = resources_of(in, allocatable);
  machine.capacity.network = {kUndeclared};
  machine.max_pods = static_cast<int>(std::min<std::int64_t>(kMostPodsOnANode, pod_slots_of(in, allocatable)));
  if (allocatable && !allocatable["pods"]) remarks.insert("its allocatable has no pods, so none fits on it");
  std::erase_if(machine.capacity.countable, [&](const auto& resource) {
    if (!resource.first.starts_with("attachable-volumes-")) return false;
    remarks.insert("its limit on attached volumes is not used");
    return true;
  });
  for (const Value& condition : in.items(status["conditions"])) {
    if (condition["type"].text == "Ready" && condition["status"].text != "True") node.status = NodeStatus::NotReady;
  }
  return node;
}

}  // namespace berth::kubernetes
