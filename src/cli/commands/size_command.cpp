#include "cli/commands/commands.h"
#include "cli/options/scenario_file.h"
#include "cli/reports/html_report.h"
#include "cli/reports/size_report.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/spec/read_nodes.h"

namespace berth::cli {
namespace {

/// Each spec takes the place of the deployment with its name, whose pods are then placed anew.
void apply_changes(Scenario& cluster, std::vector<Spec> changes) {
  std::set<std::string> keys;
  for (const Spec& spec : changes) keys.insert(spec.key());
  std::erase_if(cluster.deployments, [&](const Spec& spec) { return keys.contains(spec.key()); });
  std::erase_if(cluster.pods, [&](const PlacedPod& pod) { return keys.contains(pod.deployment); });
  std::ranges::move(changes, std::back_inserter(cluster.deployments));
}

Result<int> size_command(const Arguments& arguments) {
  std::optional<ProgressLine> progress;
  const auto options = chosen_question_options(arguments, progress);
  if (!options) return propagate(options);
  const auto types = Source::read(arguments.get("--types")).and_then(NodeReader::read_types);
  if (!types) return propagate(types);
  auto chosen = chosen_scenario(arguments);
  if (!chosen) return propagate(chosen);
  Scenario& cluster = chosen->scenario;
  apply_changes(cluster, std::move(chosen->changes));
  if (!cluster.actions.empty())
    warn("the scenario's events are not played; the answer is for its deployments at the start");
  if (std::ranges::any_of(cluster.deployments, &Spec::starts_runs))
    warn("deployments with a schedule or parameters are given no room");

  const std::string label = arguments.get("--survive");
  const Result<Sizing> sizing = size_cluster(cluster, *types, label, *options);
  progress.reset();
  if (!sizing) return propagate(sizing);
  const Json view = sizing_view(label, *sizing);
  if (const auto written = arguments.has("--html") ? write_report_page(arguments.get("--html"), view) : Result<>();
      !written)
    return propagate(written);
  std::ignore = print_result(arguments, view, [&](const Json& /*view*/) { show_sizing(label, *sizing); });
  return sizing->excused.empty() ? kDone : kPending;
}

}  // namespace

void add_size_command(Commands& commands) {
  commands.push_back(
      {"size", "Find the cheapest machines that run a cluster's deployments, and survive a loss",
       scenario_parameters(
           {{"--types", "FILE", "Machine types: a file of nodes, each with a price", Parameter::Use::Required},
            {"--survive", "LABEL", "Recover from losing the nodes of any one value; node is any one node"},
            {"--html", "FILE", "Also write a report, as one web page"}}),
       size_command, false});
}

}  // namespace berth::cli
