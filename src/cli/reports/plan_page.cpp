#include "cli/reports/html_report.h"
#include "formats/spec/write.h"

namespace berth::cli {
namespace {

Json nodes_for_page(const PlanReport& report) {
  Json nodes = Json::array();
  for (const NodeSpec& given : report.nodes) {
    const Occupancy& node = report.fleet[report.fleet.find(given.machine.name)];
    nodes.push_back({{"name", node.name},
                     {"labels", given.machine.all_labels()},
                     {"status", berth::name_of(given.status)},
                     {"scheduling", given.cordoned ? "cordoned" : "open"},
                     {"utilisation", tidy(utilisation(node.taken(), node.capacity))},
                     {"capacity", {{"gpu", node.capacity.count("gpu")}}},
                     {"reserved", {{"gpu", static_cast<double>(node.taken().gpu_milli()) / kWholeGpu}}},
                     {"pods", node.pods}});
  }
  return nodes;
}

Json deployments_for_page(const PlanReport& report) {
  const std::vector<Census> census = report.take_census();
  Json deployments = Json::array();
  for (std::size_t i = 0; i < report.specs.size(); ++i) {
    std::map<std::string, int> pods;
    for (const auto& [node, presence] : census[i]) pods[report.fleet[node].name] = presence.staying;
    deployments.push_back({{"name", short_key(report.specs[i].key())},
                           {"pods", std::vector<std::pair<std::string, int>>(pods.begin(), pods.end())},
                           {"spreads", report.balances(i, census[i])},
                           {"decisions", Json::array()},
                           {"pending", nullptr}});
  }
  const Plan& plan = report.plan;
  for (std::size_t i = 0; i < std::min(plan.placed.size(), kMostDecisionsReported); ++i) {
    const Plan::Placed& placed = plan.placed[i];
    deployments[placed.spec]["decisions"].push_back(
        {{"replica", placed.replica},
         {"node", report.fleet[placed.node].name},
         {"score", tidy(placed.score)},
         {"explanation", plan.explanations.empty() ? Json() : write_explanation(plan.explanations[i])}});
  }
  for (const Plan::Pending& pending : plan.pending) {
    deployments[pending.spec]["pending"] = {
        {"count", pending.count}, {"reasons", pending.shortage.reasons}, {"message", pending.shortage.message}};
  }
  return deployments;
}

}  // namespace

Result<> write_plan_page(const std::string& path, const PlanReport& report) {
  return write_report_page(path, {{"kind", "place"},
                                  {"stats", report.stats()},
                                  {"nodes", nodes_for_page(report)},
                                  {"deployments", deployments_for_page(report)}});
}

}  // namespace berth::cli
