#include "cli/reports/html_report.h"
#include "cli/reports/plan_totals.h"
#include "formats/output/write_shortage.h"
#include "formats/spec/write.h"
#include "model/text.h"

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

/// Such as `2 cores, 4 GiB memory, 0.5 gpu`.
std::string request_in_words(const Resources& request) {
  std::vector<std::string> parts;
  for (const Dimension d : kDimensions) {
    if (request[d] > 0)
      parts.push_back(describe(d, request[d]) + (d == kCpu ? "" : fmt::format(" {}", berth::name_of(d))));
  }
  for (const auto& [name, count] : request.countable) parts.push_back(fmt::format("{} {}", count, name));
  if (request.gpu_share > 0) parts.push_back(spell_gpus(request.gpu_share) + " gpu");
  return join(parts, ", ");
}

Json deployments_for_page(const PlanReport& report) {
  const std::vector<Census> census = report.take_census();
  Json deployments = Json::array();
  for (std::size_t i = 0; i < report.specs.size(); ++i) {
    std::map<std::string, int> pods;
    for (const auto& [node, presence] : census[i]) pods[report.fleet[node].name] = presence.staying;
    deployments.push_back({{"name", short_key(report.specs[i].key())},
                           {"asks", request_in_words(report.specs[i].pod.resources)},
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
    Json& entry = deployments[pending.spec]["pending"] = write_shortage(pending.shortage);
    entry["count"] = pending.count;
  }
  return deployments;
}

}  // namespace

Result<> write_plan_page(const std::string& path, const PlanReport& report) {
  const std::vector<ResourceTotal> totals = totals_by_resource(report.fleet);
  Json resources = Json::array();
  for (const ResourceTotal& total : totals)
    resources.push_back({{"name", total.name}, {"share", tidy(total.share)}, {"amounts", total.amounts}});
  Json causes = Json::array();
  for (const CauseTotal& total : totals_by_cause(report.plan, totals))
    causes.push_back({{"cause", total.cause}, {"pods", total.pods}, {"sentence", total.sentence}});
  return write_report_page(path, {{"kind", "place"},
                                  {"resources", std::move(resources)},
                                  {"causes", std::move(causes)},
                                  {"stats", report.stats()},
                                  {"nodes", nodes_for_page(report)},
                                  {"deployments", deployments_for_page(report)}});
}

}  // namespace berth::cli
