#include "cli/reports/change_report.h"

#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::size_t kMostReplicasShown = 40;

Json change_trial_view(const ChangeTrial& trial) {
  const auto node = [](const std::string& name) { return name.empty() ? Json() : Json(name); };
  Json view{{"replicas", Json::array()}, {"waiting", Json::array()}};
  for (const ChangeTrial::Replica& each : trial.replicas) {
    view["replicas"].push_back({{"project", project_in(each.deployment)},
                                {"deployment", name_in(each.deployment)},
                                {"replica", each.replica},
                                {"fate", berth::name_of(each.fate)},
                                {"from", node(each.from)},
                                {"to", node(each.to)}});
  }
  for (const ChangeTrial::Waiting& each : trial.waiting) {
    view["waiting"].push_back({{"project", project_in(each.deployment)},
                               {"deployment", name_in(each.deployment)},
                               {"pending", each.pending},
                               {"reason", each.reason}});
  }
  return view;
}

void show_change_trial(const ChangeTrial& trial) {
  std::vector<const ChangeTrial::Replica*> listed;
  std::map<ReplicaFate, int> counts;
  for (const ChangeTrial::Replica& each : trial.replicas) {
    if (each.fate == ReplicaFate::Pending && each.from.empty()) continue;  // These are counted by deployment, below.
    ++counts[each.fate];
    listed.push_back(&each);
  }
  std::ranges::stable_partition(listed, [](const auto* each) { return each->fate == ReplicaFate::Evicted; });
  Grid grid({"DEPLOYMENT", ">REPLICA", "WOULD BE", "FROM", "TO"});
  for (const ChangeTrial::Replica* each : std::span(listed).first(std::min(listed.size(), kMostReplicasShown))) {
    grid.add({std::string(short_key(each->deployment)), std::to_string(each->replica),
              std::string(berth::name_of(each->fate)), each->from.empty() ? "-" : each->from,
              each->to.empty() ? "-" : each->to});
  }
  if (!listed.empty()) grid.print();
  if (listed.size() > kMostReplicasShown) say("and {} more; --json lists all", listed.size() - kMostReplicasShown);
  if (!listed.empty()) say("");
  std::vector<std::string> totals;
  totals.reserve(counts.size());
  for (const auto& [fate, count] : counts) totals.push_back(fmt::format("{} {}", count, berth::name_of(fate)));
  say("{}.", totals.empty() ? "No pod would start, move or stop" : "Replicas: " + join(totals, ", "));
  for (const ChangeTrial::Waiting& each : trial.waiting) {
    say("{} would {}: {}", short_key(each.deployment),
        each.pending > 0 ? fmt::format("have {} pending", counted(each.pending, "replica")) : "wait", each.reason);
  }
}

}  // namespace

int report_change(const Arguments& arguments, const ChangeTrial& trial) {
  arguments.json() ? print_json(change_trial_view(trial)) : show_change_trial(trial);
  return trial.waiting.empty() ? kDone : kPending;
}

}  // namespace berth::cli
