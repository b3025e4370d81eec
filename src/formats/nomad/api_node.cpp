#include "formats/nomad/api_node.h"

#include <climits>

#include "formats/keys/node_values.h"
#include "model/host_volumes.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

std::int64_t figure_in(Reader& in, const Value& value) {
  int number = 0;
  in.read(value, number, 0, 1 << 30);
  return number;
}

Resources amounts_in(Reader& in, const Value& resources) {
  constexpr std::int64_t kMegabyte = limits::kMebibyte;
  return {{figure_in(in, resources["Cpu"]["CpuShares"])},
          {figure_in(in, resources["Memory"]["MemoryMB"]) * kMegabyte},
          {figure_in(in, resources["Disk"]["DiskMB"]) * kMegabyte}};
}

void add_labels(Reader& in, const Value& node, Machine& machine) {
  const auto add = [&](const Value& where, std::string_view name, std::string_view text) {
    // Berth's own labels of these names say where the node is.
    if (name == "node" || name == "pool" || name == "datacenter") return;
    if (const auto set = set_label(machine, name, text); !set) in.problem(where, set.error().message);
  };
  for (const char* key : {"Attributes", "Meta"}) {
    for (const Value& label : in.members(node[key])) add(label, label.key, label.text);
  }
  for (const Value& driver : in.members(node["Drivers"]))
    machine.set_label(fmt::format("driver.{}", printable(driver.key)), driver["Healthy"].text == "true" ? "1" : "");
  add(node, "class", node["NodeClass"].text);
  add(node, "unique.id", node["ID"].text);
  for (const Value& volume : in.members(node["HostVolumes"]))
    add(volume, host_volume_label(std::string(volume.key)), volume["ReadOnly"].text == "true" ? kReadOnly : kWritable);
  for (const Value& device : in.items(node["NodeResources"]["Devices"])) {
    machine.capacity.countable[std::string(device["Type"].text)] += std::ranges::count(
        device["Instances"].children(), "true", [](const Value& each) { return each["Healthy"].text; });
    add(device, "model", device["Name"].text);
  }
  machine.set_label("datacenter", std::string(node["Datacenter"].text));
  machine.set_label("pool", std::string(node["NodePool"].text));
}

}  // namespace

bool is_node(const Value& value) { return value["SchedulingEligibility"] || value["NodeResources"]; }

NodeSpec node_of(Reader& in, const Value& node) {
  NodeSpec spec;
  Machine& machine = spec.machine;
  in.read_name(in.required(node, "Name"), machine.name);
  if (!node["NodeResources"])
    in.problem(node, "has no NodeResources; give each node as `nomad node status -json ID` prints it");
  machine.capacity = amounts_in(in, node["NodeResources"]);
  machine.capacity.add(amounts_in(in, node["ReservedResources"]), -1);
  for (const Dimension d : kDimensions) machine.capacity[d] = std::max<std::int64_t>(0, machine.capacity[d]);
  machine.capacity.network = {kUndeclared};
  // Nomad has no limit unless one is set. Berth's ranking needs one that is within reach.
  constexpr int kAmplePods = 10'000;
  in.read(node["NodeMaxAllocs"], machine.max_pods = 0, 0, kMostPodsOnANode);
  if (machine.max_pods == 0) machine.max_pods = kAmplePods;
  add_labels(in, node, machine);
  const Value& drivers = node["Drivers"];
  machine.runs_containers =
      !drivers || drivers["docker"]["Healthy"].text == "true" || drivers["podman"]["Healthy"].text == "true";
  const std::string_view status = node["Status"].text;
  spec.status = status == "down"                      ? NodeStatus::Dead
                : status == "ready" || status.empty() ? NodeStatus::Ready
                                                      : NodeStatus::NotReady;
  spec.cordoned = node["SchedulingEligibility"].text == "ineligible" || node["Drain"].text == "true";
  return spec;
}

ClusterFacts facts_of(Reader& in, std::span<const Value* const> nodes) {
  std::int64_t megahertz = 0;
  std::int64_t cores = 0;
  for (const Value* node : nodes) {
    const Value& cpu = (*node)["NodeResources"]["Cpu"];
    cores += figure_in(in, cpu["TotalCpuCores"]);
    if (cpu["TotalCpuCores"]) megahertz += figure_in(in, cpu["CpuShares"]);
  }
  return {cores > 0 ? megahertz / cores : 0,
          std::ranges::all_of(nodes, [](const Value* node) { return (*node)["Drivers"].size > 0; })};
}

Resources resources_of_allocation(Reader& in, const Value& allocation) {
  const Value& allocated = allocation["AllocatedResources"];
  Resources sum{.disk = {figure_in(in, allocated["Shared"]["DiskMB"]) * static_cast<std::int64_t>(limits::kMebibyte)}};
  for (const Value& task : in.members(allocated["Tasks"])) sum.add(amounts_in(in, task));
  return sum;
}

}  // namespace berth::nomad
