#include "formats/spec/read_nomad_snapshot.h"

#include "formats/foreign/rewriting.h"
#include "formats/foreign/uneven_pods.h"
#include "formats/nomad/api_node.h"
#include "formats/spec/read_specs.h"
#include "model/find_in.h"
#include "model/text.h"

namespace berth {
namespace {

struct NomadObjects {
  std::vector<const Value*> nodes;
  std::vector<const Value*> jobs;
  std::vector<const Value*> allocations;
  std::vector<const Value*> others;

  void gather(const Value& value) {
    if (nomad::is_node(value)) return nodes.push_back(&value);
    if (value["TaskGroups"]) return jobs.push_back(&value);
    if (value["NodeID"] && value["JobID"]) return allocations.push_back(&value);
    if (value["ID"]) return others.push_back(&value);
    for (const Value& child : value.children()) gather(child);
  }
};

bool holds_nomad_node(const Value& value, int depth) {
  if (nomad::is_node(value)) return true;
  // A file of Berth's own may have a million entries, none of which need be looked into.
  if (depth == 0 || value["name"]) return false;
  const auto children = value.children();
  if (value.is_list() && !children.empty() && children.front()["name"]) return false;
  return std::ranges::any_of(children, [&](const Value& child) { return holds_nomad_node(child, depth - 1); });
}

/// A job that has been stopped or has ended has no work, and nor has one that only starts others.
bool has_work(const Value& job) {
  const bool starts_others = job["Periodic"] || (job["ParameterizedJob"] && job["Dispatched"].text != "true");
  return !starts_others && job["Stop"].text != "true" && job["Status"].text != "dead";
}

bool reserves_ports(const Value* node) {
  return !(*node)["ReservedResources"]["Networks"]["ReservedHostPorts"].text.empty();
}

/// An allocation may be of an older version of its job, and a core's MHz differ from node to node.
/// One with tasks that run only before or after the others takes less than their sum, and is left as its job has it.
void count_own_size(Reader& in, const Value& allocation, const Spec& spec, NodeSpec& node) {
  const auto is_beside = [](const Task& task) { return task.when == When::Beside; };
  if (!allocation["AllocatedResources"] || !std::ranges::all_of(spec.pod.tasks, is_beside)) return;
  const Resources taken = nomad::resources_of_allocation(in, allocation);
  count_difference(node, {taken.cpu, taken.memory}, {spec.pod.resources.cpu, spec.pod.resources.memory});
}

/// By their ids. A machine that has joined again is listed twice under one name.
std::map<std::string_view, NodeSpec> nodes_by_id(Reader& in, std::vector<const Value*> values) {
  constexpr std::size_t kShortId = 8;
  std::ranges::stable_partition(values, [](const Value* node) { return (*node)["Status"].text != "down"; });
  std::map<std::string_view, NodeSpec> nodes;
  std::set<std::string> names;
  for (const Value* value : values) {
    const std::string_view id = in.required(*value, "ID").text;
    NodeSpec node = nomad::node_of(in, *value);
    if (names.contains(node.machine.name)) node.machine.name += fmt::format("-{}", printable(id.substr(0, kShortId)));
    if (!names.insert(node.machine.name).second || !nodes.emplace(id, std::move(node)).second)
      in.problem(*value, "this node is given twice");
  }
  return nodes;
}

}  // namespace

bool is_nomad_snapshot(const Document& document) {
  constexpr int kDeepestNode = 3;
  return std::ranges::any_of(document.roots(), [](const Value& root) { return holds_nomad_node(root, kDeepestNode); });
}

Result<ClusterFile> read_nomad_snapshot(const Document& document, std::vector<std::string>& warnings) {
  NomadObjects objects;
  for (const Value& root : document.roots()) objects.gather(root);
  Reader in(document);
  for (const Value* other : objects.others) {
    if ((*other)["JobSummary"])
      in.problem(*other, "is only the summary of a job; give each as `nomad job inspect ID` prints it");
  }
  std::map<std::string_view, NodeSpec> nodes = nodes_by_id(in, objects.nodes);
  ClusterContext context{.nomad = nomad::facts_of(in, objects.nodes)};
  if (const Result<> read = in.result(); !read) return propagate(read);
  if (const auto count = std::ranges::count_if(objects.nodes, reserves_ports); count > 0)
    warnings.push_back(fmt::format("{}: the ReservedHostPorts of {} are not used: a job may be given one of them",
                                   document.name(), counted(count, "node")));
  if (const auto idle = std::erase_if(objects.jobs, [](const Value* job) { return !has_work(*job); }); idle > 0)
    warnings.push_back(fmt::format("{}: left out, as stopped, finished or only starting others: {}", document.name(),
                                   counted(static_cast<std::int64_t>(idle), "job")));
  SpecReader jobs(Purpose::Plan);
  jobs.set_cluster(context);
  if (const Result<> read = jobs.add_jobs(document, objects.jobs); !read) return propagate(read);
  std::ranges::copy(jobs.warnings(), std::back_inserter(warnings));

  Scenario scenario{.deployments = std::move(jobs.specs()), .batch_time = Scenario::kLongest};
  scenario.config.scheduling.strategy = {Preset::Binpack};
  scenario.config.scheduling.rebalance_interval = {};
  std::map<std::string, Spec*> specs;
  for (Spec& spec : scenario.deployments) {
    specs[spec.key()] = &spec;
    spec.rules.never_preempts = spec.kind != Kind::System;  // As Nomad is configured by default.
  }
  std::map<std::string, int> placed;
  int strays = 0;
  for (const Value* value : objects.allocations) {
    const Value& allocation = *value;
    const std::string key = nomad::project_of_job(allocation["Namespace"].text, allocation["JobID"].text) + '/' +
                            made_dns_safe(std::string(allocation["TaskGroup"].text));
    Spec* const* spec = find_in(specs, key);
    const std::string_view status = allocation["ClientStatus"].text;
    const bool is_wanted = allocation["DesiredStatus"].text == "run";
    if (spec != nullptr && (*spec)->kind == Kind::Batch && is_wanted && status == "complete")
      (*spec)->replicas = std::max(0, (*spec)->replicas - 1);
    NodeSpec* node = find_in(nodes, allocation["NodeID"].text);
    if (node == nullptr || !is_wanted || (status != "running" && status != "pending")) continue;
    if (spec != nullptr) {
      scenario.pods.push_back({key, placed[key]++, node->machine.name});
      count_own_size(in, allocation, **spec, *node);
    } else {
      node->used.add(nomad::resources_of_allocation(in, allocation));
      ++node->pods;
      ++strays;
    }
  }
  if (strays > 0)
    warnings.push_back(
        fmt::format("{}: the jobs of {} are not given; what they take is counted as used, and is not placed again",
                    document.name(), counted(strays, "allocation")));
  for (auto& [id, node] : nodes) scenario.nodes.push_back(std::move(node));
  std::ranges::for_each(scenario.nodes, settle_differences);
  return in.result().map([&] { return ClusterFile{std::move(scenario), std::move(context)}; });
}

}  // namespace berth
