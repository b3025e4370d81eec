#include "cli/reports/plan_report.h"

#include <algorithm>
#include <map>

#include "cli/reports/plan_totals.h"
#include "cli/reports/show_explanation.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/output/write_balance.h"
#include "formats/output/write_shortage.h"
#include "formats/spec/write.h"
#include "model/text.h"
#include "placement/shortage.h"

namespace berth::cli {
namespace {

constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostNamesInACell = 4;
constexpr std::size_t kMostSpreadsShown = 5;

std::string name_of(const Spec& spec) { return std::string(short_key(spec.key())); }

std::int64_t pending_replicas(const Plan& plan) {
  std::int64_t count = 0;
  for (const Plan::Pending& pending : plan.pending) count += pending.count;
  return count;
}

void say_more(std::size_t total, std::size_t shown, std::string_view noun) {
  if (total > shown)
    say("  and {}; --json lists all", counted(static_cast<std::int64_t>(total - shown), fmt::format("more {}", noun)));
}

void show_decisions(const PlanReport& report) {
  ExplanationPrinter printer;
  for (std::size_t i = 0; i < report.plan.explanations.size(); ++i) {
    const Plan::Placed& placed = report.plan.placed[i];
    const std::string sample =
        placed.nodes_ranked > 0 ? fmt::format(" ({} ranked)", counted(placed.nodes_ranked, "node")) : "";
    say("{} replica {} -> {}{}", name_of(report.specs[placed.spec]), placed.replica, report.fleet[placed.node].name,
        sample);
    printer.show(write_explanation(report.plan.explanations[i]));
    say("");
  }
  if (!printer.has_legend()) return;
  printer.show_legend();
  say("");
}

void show_deployments(const PlanReport& report, const std::vector<Census>& census) {
  std::map<std::size_t, int> pending;
  for (const Plan::Pending& entry : report.plan.pending) pending[entry.spec] = entry.count;
  if (report.specs.size() > kMostRows) {
    return say("{}: {} placed in full, {} not", counted(std::ssize(report.specs), "deployment"),
               report.specs.size() - pending.size(), pending.size());
  }
  Grid grid({"DEPLOYMENT", ">PLACED", ">PENDING", ">NODES"});
  for (std::size_t i = 0; i < report.specs.size(); ++i) {
    int placed = 0;
    for (const auto& [node, presence] : census[i]) placed += presence.staying;
    grid.add({name_of(report.specs[i]), std::to_string(placed), std::to_string(pending[i]),
              std::to_string(census[i].size())});
  }
  grid.print();
}

std::string share_taken(const Occupancy& node, Dimension d) {
  return node.capacity[d] > 0 ? percent(static_cast<double>(node.taken()[d]) / static_cast<double>(node.capacity[d]))
                              : "-";
}

void show_nodes(const PlanReport& report) {
  std::map<NodeId, std::map<std::uint32_t, int>> replicas;
  for (const Plan::Placed& placed : report.plan.placed) ++replicas[placed.node][placed.spec];
  std::vector<NodeId> nodes = report.fleet.by_name();
  const bool all = nodes.size() <= kMostRows;
  if (!all) {
    std::erase_if(nodes, [&](NodeId node) { return !replicas.contains(node); });
    std::vector<double> load(report.fleet.size());
    for (const NodeId node : nodes) load[node] = utilisation(report.fleet[node].taken(), report.fleet[node].capacity);
    if (nodes.size() > kMostRows)
      std::ranges::stable_sort(nodes, std::greater(), [&](NodeId node) { return load[node]; });
  }
  if (nodes.empty()) return;

  say("");
  const std::size_t shown = nodes.size() > kMostRows ? kMostRows / 2 : nodes.size();
  const auto with_gpus = [&](std::vector<std::string> row, std::string cell) {
    if (report.fleet.total_capacity()[kGpu] > 0) row.insert(row.end() - 1, std::move(cell));
    return row;
  };
  Grid grid(
      with_gpus({shown < nodes.size() ? "FULLEST NODES" : "NODE", ">PODS", ">CPU", ">MEMORY", "REPLICAS"}, ">GPU"));
  for (const NodeId id : std::span(nodes).first(shown)) {
    std::vector<std::string> names;
    for (const auto& [spec, count] : replicas[id]) {
      if (names.size() == kMostNamesInACell) {
        names.push_back(fmt::format("and {} more", replicas[id].size() - kMostNamesInACell));
        break;
      }
      names.push_back(name_of(report.specs[spec]) + (count > 1 ? fmt::format(" x{}", count) : ""));
    }
    const Occupancy& node = report.fleet[id];
    if (node.availability != Availability::Open)
      names.emplace_back(node.availability == Availability::Cordoned ? "(cordoned)" : "(not ready)");
    const auto gpus = static_cast<double>(node.capacity.gpu_milli());
    grid.add(with_gpus(
        {node.name, std::to_string(node.pods), share_taken(node, kCpu), share_taken(node, kMemory), join(names, ", ")},
        gpus > 0 ? percent(static_cast<double>(node.taken().gpu_milli()) / gpus) : "-"));
  }
  grid.print();
  if (nodes.size() > shown)
    say("  and {} with replicas; --json lists all",
        counted(static_cast<std::int64_t>(nodes.size() - shown), "more node"));
}

void show_spreads(const PlanReport& report, const std::vector<Census>& census) {
  std::size_t with_spreads = 0;
  for (std::size_t i = 0; i < report.specs.size(); ++i) {
    const Spec& spec = report.specs[i];
    if (spec.rules.spreads.empty() || ++with_spreads > kMostSpreadsShown) continue;
    show_balances(report.balances(i, census[i]), name_of(spec));
  }
  if (with_spreads > kMostSpreadsShown)
    say("  and {} with spreads",
        counted(static_cast<std::int64_t>(with_spreads - kMostSpreadsShown), "more deployment"));
}

void show_utilisation(const Fleet& fleet, const std::vector<ResourceTotal>& resources) {
  std::size_t in_use = 0;
  fleet.open().for_each([&](NodeId id) { in_use += fleet[id].pods > 0 ? 1 : 0; });
  say("");
  say("Utilisation of the {} that take pods ({} in use)",
      counted(static_cast<std::int64_t>(fleet.open().count()), "node"), in_use);
  Grid grid({}, "  ");
  for (const ResourceTotal& total : resources)
    grid.add({total.name, bar(total.share, 20), fmt::format("{:>4}", percent(total.share)), total.amounts});
  grid.print();
}

void show_pending(const PlanReport& report, const std::vector<ResourceTotal>& resources) {
  if (report.plan.pending.empty()) return;
  say("");
  say("Pending");
  const bool are_many = report.plan.pending.size() > kMostRows / 2;
  if (are_many) {
    for (const CauseTotal& total : totals_by_cause(report.plan, resources)) say("  {}", total.sentence);
  }
  const std::size_t shown = report.explains || !are_many ? report.plan.pending.size() : kMostRows / 2;
  for (const Plan::Pending& pending : std::span(report.plan.pending).first(shown)) {
    const Shortage& shortage = pending.shortage;
    say("  {}, {}: {}", name_of(report.specs[pending.spec]), counted(pending.count, "replica"),
        report.explains || are_many ? shortage.summary_or_message() : shortage.message);
    if (report.explains && !shortage.remedy.empty()) say("    {}", shortage.remedy);
  }
  say_more(report.plan.pending.size(), shown, "deployment");
  const auto lacks_gpus = std::ranges::find_if(
      report.plan.pending, [](const Plan::Pending& pending) { return pending.shortage.reasons.contains("gpu"); });
  if (lacks_gpus == report.plan.pending.end()) return;
  if (const std::string advice = advice_on_stranded_gpus(report.fleet, report.specs[lacks_gpus->spec]); !advice.empty())
    say("  {}", advice);
}

}  // namespace

std::vector<Census> PlanReport::take_census() const {
  std::vector<Census> census(specs.size());
  for (const Plan::Placed& placed : plan.placed) ++census[placed.spec][placed.node].staying;
  return census;
}

Json PlanReport::balances(std::size_t spec, const Census& census) const {
  const Spec& given = specs[spec];
  if (given.rules.spreads.empty()) return Json::array();
  return write_balances(spread_balance(Ranking(fleet, {given.rules, given.pod, given.kind, given.replicas}, census)));
}

Json PlanReport::stats() const {
  return {{"nodes", fleet.size()},
          {"placed", plan.placed.size()},
          {"pending", pending_replicas(plan)},
          {"queued", plan.queued},
          {"placement_us", placement_us},
          {"instruction_set", fleet.kernel().name},
          {"strategy", fleet.config().strategy.name()}};
}

void PlanReport::print_summary() const {
  if (explains) show_decisions(*this);
  const std::int64_t pending = pending_replicas(plan);
  say("Placed {} of {} among {} in {} ({}, {}).", plan.placed.size(),
      counted(std::ssize(plan.placed) + pending, "replica"), counted(fleet.size(), "node"), microseconds(placement_us),
      fleet.config().strategy.name(), fleet.kernel().name);
  if (plan.queued > 0) say("{} more are queued, to run as others finish.", plan.queued);
  say("");
  const std::vector<Census> census = take_census();
  show_deployments(*this, census);
  show_nodes(*this);
  show_spreads(*this, census);
  const std::vector<ResourceTotal> resources = totals_by_resource(fleet);
  show_utilisation(fleet, resources);
  show_pending(*this, resources);
}

// Entry by entry, so that ten million placements are never held as a tree.
void PlanReport::print_json() const {
  const auto subject = [&](std::uint32_t spec) {
    return Json{{"project", specs[spec].project}, {"deployment", specs[spec].name}};
  };
  fmt::print("{{\"placed\": [");
  for (std::size_t i = 0; i < plan.placed.size(); ++i) {
    const Plan::Placed& placed = plan.placed[i];
    Json entry = subject(placed.spec);
    entry["replica"] = placed.replica;
    entry["node"] = fleet[placed.node].name;
    entry["score"] = tidy(placed.score);
    if (plan.gpus.contains(i)) entry["gpus"] = plan.gpus.at(i);
    if (fleet.config().node_limit > 0) entry["nodes_ranked"] = std::max(1, placed.nodes_ranked);
    if (explains) entry["explanation"] = write_explanation(plan.explanations[i]);
    fmt::print("{}\n  {}", i == 0 ? "" : ",", printable_json(dump(entry)));
  }
  fmt::print("],\n \"pending\": [");
  for (const Plan::Pending& pending : plan.pending) {
    Json entry = subject(pending.spec);
    entry["count"] = pending.count;
    entry.update(write_shortage(pending.shortage));
    fmt::print("{}\n  {}", &pending == plan.pending.data() ? "" : ",", printable_json(dump(entry)));
  }
  fmt::print("],\n \"stats\": {}}}\n", dump(stats()));
}

}  // namespace berth::cli
