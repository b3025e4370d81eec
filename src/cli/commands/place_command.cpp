#include <malloc.h>

#include <chrono>

#include "cli/commands/commands.h"
#include "cli/options/common_options.h"
#include "cli/options/spec_files.h"
#include "cli/reports/html_report.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"
#include "formats/spec/read_cluster.h"
#include "formats/spec/read_config.h"
#include "model/find_in.h"
#include "model/limits.h"
#include "placement/filter.h"
#include "placement/idle_rules.h"
#include "placement/remedy.h"

namespace berth::cli {
namespace {

Result<SchedulingConfig> chosen_scheduling(const Arguments& arguments, const Config& base) {
  const std::string file = arguments.get("--config");
  auto config = (file.empty() ? Settings{} : read_config_file(file)).and_then([&](const Settings& settings) {
    return config_from(settings, file, base);
  });
  if (!config) return propagate(config);
  const auto preset = [](const std::string& name) {
    return parse_preset(name).map([](Preset chosen) { return Strategy{chosen}; });
  };
  return arguments.read("--strategy", config->scheduling.strategy, preset).map([&] { return config->scheduling; });
}

/// A system deployment has a replica for each eligible node, so only here can the replicas be counted in full.
Result<> check_size_of_plan(Fleet& fleet, std::span<const Spec> specs, bool explain) {
  std::size_t slots = 0;
  fleet.open().for_each([&](NodeId node) { slots += std::max(0, fleet[node].pod_limit - fleet[node].pods); });
  const std::size_t most = explain ? limits::kExplained : limits::kReplicas;
  std::size_t replicas = 0;
  for (std::size_t i = 0; i < specs.size() && slots > most && replicas <= most; ++i) {
    const Spec& spec = specs[i];
    replicas += spec.kind == Kind::System ? Filter(fleet, spec.rules, spec.pod).eligible().count() : spec.replicas;
  }
  if (replicas <= most) return {};
  if (explain) return invalid("--explain: more than the limit of 500,000 replicas to explain");
  return invalid("more than the limit of 10,000,000 replicas in all, with those of system deployments");
}

/// Reserves the room of the cluster's pods, but for those of the deployments that are to be placed anew.
std::vector<Resident> add_residents(Fleet& fleet, const Scenario& cluster, std::span<const Spec> to_place) {
  if (cluster.pods.empty()) return {};
  std::map<std::string, Resident> by_key;
  for (const Spec& spec : cluster.deployments) by_key.emplace(spec.key(), Resident{&spec, {}});
  for (const Spec& spec : to_place) by_key.erase(spec.key());
  for (const PlacedPod& pod : cluster.pods) {
    Resident* resident = pod.pending ? nullptr : find_in(by_key, pod.deployment);
    if (resident == nullptr) continue;
    const NodeId node = resident->nodes.emplace_back(fleet.find(pod.node));
    const PodTemplate& program = resident->spec->pod;
    fleet.reserve_on(node, program, fleet.choose_gpus(node, program.resources, Preset::Binpack));
  }
  std::vector<Resident> residents;
  residents.reserve(by_key.size());
  for (auto& [key, resident] : by_key) residents.push_back(std::move(resident));
  return residents;
}

Result<int> place_command(const Arguments& arguments) {
  const auto kernel = chosen_kernel();
  if (!kernel) return propagate(kernel);
  const auto seed = chosen_seed(arguments);
  if (!seed) return propagate(seed);

  // Memory that the parser has freed is kept for the fleet, as each fresh page costs a fault.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  std::optional<ProgressLine> progress(std::in_place);
  progress->set("Reading the files");
  std::vector<std::string> warnings;
  // This and the fleet are never destroyed: the program is about to end, and freeing each node would take a tenth of
  // its time.
  static auto& nodes_read = *new Result<ClusterFile>(read_cluster_or_nodes(arguments.get("--nodes"), warnings));
  std::ranges::for_each(warnings, warn);
  const auto specs =
      chosen_specs(arguments, Purpose::Plan, nodes_read ? std::move(nodes_read->context) : ClusterContext())
          .map([](ChosenSpecs chosen) { return std::move(chosen.specs); });
  const auto scheduling = chosen_scheduling(arguments, nodes_read ? nodes_read->scenario.config : Config());
  if (!scheduling) return propagate(scheduling);
  if (!nodes_read || !specs) {
    return invalid("{}{}{}", nodes_read ? "" : nodes_read.error().message, nodes_read || specs ? "" : "\n",
                   specs ? "" : specs.error().message);
  }

  Scenario& cluster = nodes_read->scenario;
  static Fleet& fleet = *new Fleet(*scheduling, *kernel);
  fleet.expect(cluster.nodes.size());
  for (NodeSpec& node : cluster.nodes) {
    fleet.add(node);
    if (!arguments.has("--html")) node.machine.labels.clear();  // The fleet has its own copy, and can use the memory.
  }
  for (const Spec& spec : *specs) std::ranges::for_each(placement_warnings(fleet, spec), warn);
  std::ignore = fleet.by_name();  // Sorting the nodes is part of loading them.
  std::size_t replicas = 0;
  for (const Spec& spec : *specs) replicas += spec.kind == Kind::System ? fleet.size() : spec.replicas;
  if (const auto within = check_size_of_plan(fleet, *specs, arguments.has("--explain")); !within)
    return propagate(within);
  PlanOptions options{
      .seed = *seed,
      .explain = arguments.has("--explain") || (arguments.has("--html") && replicas <= kMostDecisionsReported),
      .on_progress = [&](std::size_t placed) {
        progress->set(fmt::format("Placed {} of {}", placed, replicas),
                      static_cast<double>(placed) / static_cast<double>(replicas));
      }};
  options.residents = add_residents(fleet, cluster, *specs);
  std::chrono::steady_clock::duration advising{};  // Not counted as placing.
  if (arguments.has("--explain") || arguments.has("--html")) {
    options.find_remedy = [&](const Ranking& ranking, const NodeSet& among) {
      const auto before = std::chrono::steady_clock::now();
      std::string remedy = find_remedy(ranking, among);
      advising += std::chrono::steady_clock::now() - before;
      return remedy;
    };
  }
  const auto start = std::chrono::steady_clock::now();
  const Plan plan = place(fleet, *specs, options);
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start - advising;
  const PlanReport report{fleet, cluster.nodes, *specs, plan, taken.count(), arguments.has("--explain")};
  if (arguments.has("--html")) {
    progress->set("Making the report");
    if (const auto written = write_plan_page(arguments.get("--html"), report); !written) return propagate(written);
  }
  progress.reset();
  if (arguments.json()) {
    report.print_json();
  } else {
    report.print_summary();
  }
  return plan.pending.empty() ? kDone : kPending;
}

}  // namespace

void add_place_command(Commands& commands) {
  commands.push_back(
      {"place",
       "Show where deployments would go on the nodes of a file",
       {{"--nodes", "FILE", "The nodes: YAML, JSON, CSV, an export or a snapshot", Parameter::Use::Required},
        spec_files(),
        var_option(),
        var_file_option(),
        {"--strategy", "NAME", "spread (default), binpack, weighted_score or least_waste"},
        {"--config", "FILE", "A configuration file"},
        {"--seed", "N", "Orders the nodes under a node limit (default 0)"},
        {"--html", "FILE", "Also write a report, as one web page"},
        flag("--explain", "Show the winner and the runners-up of each decision")},
       place_command,
       false});
}

}  // namespace berth::cli
