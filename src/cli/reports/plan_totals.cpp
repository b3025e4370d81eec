#include "cli/reports/plan_totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/text.h"

namespace berth::cli {
namespace {

/// What a pod waits for, by a cause that is no resource.
const std::map<std::string_view, std::string_view> kAwaited{{"", "a node to join"},
                                                            {"not_ready", "a node that is ready"},
                                                            {"cordoned", "a node that is not cordoned"},
                                                            {"pool", "a node in the right pool"},
                                                            {"datacenter", "a node in the right datacenter"},
                                                            {"driver", "a node that runs containers"},
                                                            {"agent", "a node with a newer agent"},
                                                            {"host_volume", "a node with a host volume"},
                                                            {"volume", "a node with a volume"},
                                                            {"constraint", "a node that meets a constraint"},
                                                            {"node_preference", "a required node"},
                                                            {"pod_limit", "a node under its pod limit"},
                                                            {"port", "a host port"},
                                                            {"exclusive", "a node with no pod of the same exclusive"},
                                                            {"max_per", "a node under a max_per cap"},
                                                            {"max_skew", "a node within a max_skew"},
                                                            {"any_of", "a node that meets an alternative"},
                                                            {"taint", "a node whose taints are tolerated"},
                                                            {"attachment", "a node that reaches an attachment"},
                                                            {"neighbours", "a node with the right neighbours"},
                                                            {"gang", "a node with a gang's label"},
                                                            {"quota", "room in a project's quota"}};

std::string sentence_on(const CauseTotal& total, const std::vector<ResourceTotal>& resources) {
  const std::string pods_wait = counted(total.pods, "pod") + (total.pods == 1 ? " waits" : " wait");
  if (const auto awaited = kAwaited.find(total.cause); awaited != kAwaited.end())
    return fmt::format("{} for {}.", pods_wait, awaited->second);
  const auto resource = std::ranges::find(resources, total.cause, &ResourceTotal::name);
  if (resource == resources.end())
    return fmt::format("No open node has any {}, and {} for it.", total.cause, pods_wait);
  if (total.cause == "gpu")
    return fmt::format("The GPUs are {} taken, and {} for one.", percent(resource->share), pods_wait);
  return fmt::format("The {} is {} taken, and {} for a node with enough free.",
                     total.cause == "cpu" ? "CPU" : total.cause, percent(resource->share), pods_wait);
}

}  // namespace

std::vector<ResourceTotal> totals_by_resource(const Fleet& fleet) {
  // Summed as doubles, because a million large disks would overflow an integer.
  struct Sums {
    double taken = 0;
    double capacity = 0;
  };
  std::array<Sums, kDimensions.size()> measured{};
  std::map<std::string, Sums> countable;
  fleet.open().for_each([&](NodeId id) {
    const Occupancy& node = fleet[id];
    const Resources taken = node.taken();
    for (const Dimension d : kDimensions) {
      if (!node.declares(d)) continue;
      measured[d].taken += static_cast<double>(taken[d]);
      measured[d].capacity += static_cast<double>(node.capacity[d]);
    }
    for (const auto& [name, count] : node.capacity.countable) {
      countable[name].taken +=
          name == "gpu" ? static_cast<double>(taken.gpu_milli()) / kWholeGpu : static_cast<double>(taken.count(name));
      countable[name].capacity += static_cast<double>(count);
    }
  });
  std::vector<ResourceTotal> totals;
  const auto add = [&](std::string name, Sums sums, auto spell_amount) {
    if (sums.capacity <= 0) return;
    totals.push_back(
        {std::move(name), sums.taken / sums.capacity, spell_amount(sums.taken) + " of " + spell_amount(sums.capacity)});
  };
  for (const Dimension d : kDimensions) {
    add(std::string(berth::name_of(d)), measured[d],
        [&](double amount) { return describe(d, static_cast<std::int64_t>(std::min(amount, 9e18))); });
  }
  for (const auto& [name, sums] : countable)
    add(name, sums, [](double amount) { return fmt::to_string(std::round(amount * 1000) / 1000); });
  return totals;
}

std::vector<CauseTotal> totals_by_cause(const Plan& plan, const std::vector<ResourceTotal>& resources) {
  std::map<std::string, std::int64_t> pods;
  for (const Plan::Pending& pending : plan.pending) pods[pending.shortage.cause] += pending.count;
  std::vector<CauseTotal> totals;
  totals.reserve(pods.size());
  for (const auto& [cause, count] : pods) totals.push_back({cause, count, ""});
  for (CauseTotal& total : totals) total.sentence = sentence_on(total, resources);
  std::ranges::stable_sort(totals, std::greater(), &CauseTotal::pods);
  return totals;
}

}  // namespace berth::cli
