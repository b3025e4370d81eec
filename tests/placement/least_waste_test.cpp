// `least_waste`, and the choice of devices, against the rule as docs/gpus.md states it.

#include <gtest/gtest.h>

#include <numeric>

#include "model/random.h"
#include "placement/plan.h"

namespace berth {
namespace {

struct NaiveNode {
  Machine machine;
  std::int64_t cpu;
  std::int64_t memory;
  /// The thousandths free on each device.
  std::vector<std::int64_t> devices;
  int pods = 0;

  [[nodiscard]] std::int64_t free() const { return std::reduce(devices.begin(), devices.end()); }
  [[nodiscard]] bool allows(const std::vector<Condition>& conditions) const {
    return std::ranges::all_of(
        conditions, [&](const Condition& each) { return machine.all_labels().at(each.attribute) == each.values[0]; });
  }
};

std::int64_t naive_waste(const NaiveNode& node, const GpuMix& mix) {
  std::int64_t sum = 0;
  for (const auto& [kind, weight] : mix) {
    const auto [cpu, memory, gpu] = kind.request;
    std::int64_t reachable = 0;
    for (const std::int64_t free : node.devices) reachable += free >= std::min<std::int64_t>(gpu, kWholeGpu) ? free : 0;
    if (!node.allows(kind.conditions) || node.cpu < cpu || node.memory < memory || reachable < gpu) reachable = 0;
    const auto feeds = [&, gpu = gpu](std::int64_t free, std::int64_t asked) {
      return asked == 0 ? reachable
                        : static_cast<std::int64_t>(static_cast<double>(free) *
                                                    (static_cast<double>(gpu) / static_cast<double>(asked)));
    };
    const std::int64_t fed = std::min({reachable, feeds(node.cpu, cpu), feeds(node.memory, memory)});
    sum += weight * (16 * (node.free() - reachable) + 5 * (node.free() - fed));
  }
  return sum;
}

/// Every set of devices that the request could get on the node.
std::vector<std::vector<int>> ways_onto(const NaiveNode& node, const Resources& request) {
  std::vector<std::vector<int>> ways;
  std::vector<int> whole;
  for (int device = 0; device < std::ssize(node.devices); ++device) {
    if (request.gpu_share > 0 && node.devices[device] >= request.gpu_share) ways.push_back({device});
    if (node.devices[device] == kWholeGpu && std::ssize(whole) < request.count("gpu")) whole.push_back(device);
  }
  if (request.gpu_share == 0 && std::ssize(whole) == request.count("gpu")) ways.push_back(whole);
  return ways;
}

NaiveNode with_pod(NaiveNode node, const Resources& request, const std::vector<int>& devices) {
  node.cpu -= request.cpu.value;
  node.memory -= request.memory.value;
  for (const int device : devices) node.devices[device] -= request.gpu_share > 0 ? request.gpu_share : kWholeGpu;
  ++node.pods;
  return node;
}

using NodeAndDevices = std::pair<std::string, std::vector<int>>;

std::vector<NodeAndDevices> place_naively(std::vector<NaiveNode> nodes, const std::vector<Spec>& specs) {
  GpuDemand demand;
  for (const Spec& spec : specs) count_gpu_demand(demand, spec);
  const GpuMix mix = mix_of(demand, [&](const GpuKind& kind) {
    return std::ranges::any_of(nodes, [&](const NaiveNode& node) {
      return node.allows(kind.conditions) && node.cpu >= kind.request[0] && node.memory >= kind.request[1] &&
             node.free() >= kind.request[2];
    });
  });
  std::vector<NodeAndDevices> placed;
  for (const Spec& spec : specs) {
    const Resources& request = spec.pod.resources;
    for (int replica = 0; replica < spec.replicas; ++replica) {
      std::vector<std::tuple<std::int64_t, std::int64_t, int, std::string, std::int64_t, std::vector<int>, NaiveNode*>>
          options;
      for (NaiveNode& node : nodes) {
        if (!node.allows(spec.rules.constraints) || node.cpu < request.cpu.value || node.memory < request.memory.value)
          continue;
        for (const std::vector<int>& way : ways_onto(node, request)) {
          options.emplace_back(naive_waste(with_pod(node, request, way), mix) - naive_waste(node, mix), node.free(),
                               node.pods, node.machine.name, way.empty() ? 0 : node.devices[way[0]], way, &node);
        }
      }
      if (options.empty()) break;
      const auto [rise, free, pods, name, on_device, way, node] = std::ranges::min(options);
      *node = with_pod(*node, request, way);
      placed.emplace_back(name, way);
    }
  }
  return placed;
}

TEST(LeastWaste, PlacesAsTheRuleWrittenNaivelyDoes) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const auto pick = [&](std::initializer_list<std::int64_t> values) {
      return values.begin()[random.below(values.size())];
    };
    std::vector<NaiveNode> nodes;
    for (int i = random.between(1, 80); i > 0; --i) {
      Machine machine{.name = fmt::format("n{}", i), .labels = {{"model", random.percent(30) ? "a" : "b"}}};
      machine.capacity.cpu = {pick({8000, 32000})};
      machine.capacity.memory = {pick({64, 256}) << 30};
      const std::int64_t gpus = pick({0, 1, 2, 4, 8});
      if (gpus > 0) machine.capacity.countable["gpu"] = gpus;
      nodes.push_back({machine, machine.capacity.cpu.value, machine.capacity.memory.value,
                       std::vector<std::int64_t>(gpus, kWholeGpu)});
    }
    std::vector<Spec> specs(60);
    for (Spec& spec : specs) {
      spec = {.name = fmt::format("d{}", &spec - specs.data()), .replicas = random.between(1, 6)};
      spec.pod.resources.cpu = {pick({0, 1000, 6000})};
      spec.pod.resources.memory = {pick({4, 30}) << 30};
      const std::int64_t gpu = pick({0, 250, 300, 700, 1000, 2000, 8000});
      if (gpu >= kWholeGpu) spec.pod.resources.countable["gpu"] = gpu / kWholeGpu;
      spec.pod.resources.gpu_share = gpu % kWholeGpu;
      if (random.percent(20)) spec.rules.constraints = {{"model", Operator::Equal, {"a"}}};
    }

    Fleet fleet({.strategy = {Preset::LeastWaste}}, seed % 2 == 0 ? Kernel::vector() : Kernel::scalar());
    for (const NaiveNode& node : nodes) fleet.add(node.machine);
    Plan plan = place(fleet, specs, {.explain = seed % 3 == 0});
    std::vector<NodeAndDevices> placed(plan.placed.size());
    for (std::size_t i = 0; i < placed.size(); ++i) placed[i] = {fleet[plan.placed[i].node].name, plan.gpus[i]};

    ASSERT_EQ(placed, place_naively(nodes, specs)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace berth
