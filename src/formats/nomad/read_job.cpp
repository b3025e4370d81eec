#include "formats/nomad/read_job.h"

#include <algorithm>

#include "formats/foreign/rewriting.h"
#include "formats/hcl/evaluator.h"
#include "formats/nomad/api_form.h"
#include "formats/nomad/group.h"
#include "formats/nomad/job_file.h"
#include "formats/nomad/vocabulary.h"
#include "model/tasks.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// What rewriting a group costs, in steps: for the group itself, and for each value that it is made from.
constexpr std::size_t kStepsOfAGroup = 150;
constexpr std::size_t kStepsOfAValue = 10;
constexpr std::size_t kStepsOfAByte = 4;

Stanza main_task(const Stanza& group, const std::vector<Stanza>& tasks) {
  if (tasks.empty()) {
    group.diagnostics().unsupported(group.offset(), "group without a task", "there is nothing to run");
    return group.block("task");
  }
  // A container comes before a process, since the main program decides whether the pod has a network of its own.
  return *std::ranges::min_element(tasks, {}, [](const Stanza& task) {
    return std::tuple(static_cast<bool>(task["lifecycle"]), !task.flag("leader"), !runs_container(task));
  });
}

void add_identity(Group& group) {
  const Stanza& job = group.job;
  Datum::Map& deployment = group.deployment;
  deployment["project"] = dns_name(job, job_id(job));
  deployment["name"] = dns_name(group.stanza, group.stanza.label());
  const std::string type = job.text("type");
  if (!type.empty()) deployment["kind"] = text_at(job["type"].offset(), type == "sysbatch" ? "system" : type);
  if (!is_blank(job["priority"])) deployment["priority"] = job["priority"];
  const Stanza scaling = group.stanza.block("scaling");
  deployment["replicas"] = group.stanza["count"] ? group.stanza["count"] : scaling["min"];
}

Datum deployment_of(const Stanza& job, const Stanza& stanza, bool has_siblings, hcl::Allowance& pattern_allowance) {
  std::vector<Stanza> tasks = stanza.blocks("task");
  Stanza main = main_task(stanza, tasks);
  Group group{job, stanza, std::move(tasks), std::move(main), has_siblings, pattern_allowance};
  for (const auto step :
       {add_identity, add_resources, add_rules, find_ports, add_environment, add_runs, add_files, add_program,
        add_services, add_check, add_network, add_restart, add_tasks, add_ports, add_update})
    step(group);
  return Datum(std::move(group.deployment)).at(stanza.offset());
}

/// A task that stands in the job itself is a group of its own name.
std::vector<Stanza> groups_of(const Stanza& job) {
  std::vector<Stanza> groups = job.blocks("group");
  for (const Stanza& task : job.blocks("task")) {
    const Datum group = Datum::Map{{std::string(hcl::kLabel), task.label()}, {"task", task.body()}};
    groups.emplace_back("group", group.at(task.offset()), job.diagnostics());
  }
  return groups;
}

/// Charges for rewriting a job. What it says outside its groups is copied into each, and so is charged for each.
void charge(hcl::Allowance& allowance, const Stanza& job) {
  allowance.take_steps(2 * job.body().values(), job.offset());
  const std::size_t shared_values = job.body().values() - job["group"].values() - job["task"].values() + 2;
  const std::size_t shared_bytes = job.body().bytes() - job["group"].bytes() - job["task"].bytes();
  for (const Stanza& group : groups_of(job)) {
    // Each task is rewritten with all that its group says.
    const std::size_t tasks = std::clamp<std::size_t>(group.blocks("task").size(), 1, kMostTasks + 1);
    allowance.take_steps(tasks * (kStepsOfAGroup + kStepsOfAValue * (shared_values + group.body().values())),
                         group.offset());
    allowance.take_bytes(4 * tasks * (shared_bytes + group.body().bytes()));
  }
}

void rewrite(DocumentBuilder& builder, const Stanza& job, hcl::Allowance& pattern_allowance) {
  const std::vector<Stanza> groups = groups_of(job);

  if (groups.empty()) job.problem("", "has no group");
  for (const Stanza& group : groups)
    build(builder, deployment_of(job, group, groups.size() > 1, pattern_allowance), group.offset());
}

/// Reads HCL's own JSON syntax, in which a job is keyed by its name.
Datum from_plain_json(const Value& root, Diagnostics& diagnostics) {
  Datum file = Datum::from(root);
  for (const char* key : {"variable", "variables", "locals"}) {
    if (!file[key]) continue;
    diagnostics.problem(file[key].offset(), key,
                        "is read only in HCL; `nomad job run -output` gives JSON that needs none");
    return {};
  }
  return file;
}

}  // namespace

std::string job_id(const Stanza& job) { return job.text("id").empty() ? job.label() : job.text("id"); }

bool is_job(const Document& document) {
  const Value& root = document.roots().front();
  return is_api_form(root) || (root["job"] && !root["name"]) || root["Job"];
}

void rewrite_running_jobs(std::span<const Value* const> jobs, const ClusterFacts& cluster, Document& rewritten,
                          Diagnostics& diagnostics) {
  DocumentBuilder builder(rewritten);
  try {
    for (const Value* value : jobs) {
      Datum::Map members = from_api_form(*value).members();
      for (const char* key : {"periodic", "parameterized", "payload"}) members.erase(key);
      const Stanza file("job", Datum::Map{{"job", Datum(std::move(members)).at(value->offset)}}, diagnostics);
      hcl::Allowance allowance;
      for (const Stanza& written : file.blocks("job")) {
        const Stanza job = as_part_of(cluster, written);
        charge(allowance, job);
        check_keys(job, true);
        rewrite(builder, job, allowance);
      }
    }
  } catch (const hcl::Fault& fault) {
    diagnostics.problem(fault.offset, "", fault.cause);
  } catch (const DocumentBuilder::Refused& refused) {
    diagnostics.problem(0, "", refused.cause);
  }
}

void rewrite_job(Document& document, JobInputs& inputs, const std::optional<ClusterFacts>& cluster,
                 Diagnostics& diagnostics) {
  const std::vector<Value> roots = document.take_roots();
  const bool api_form = !roots.empty() && (is_api_form(roots.front()) || roots.front()["Job"]);
  try {
    EvaluatedFile evaluated = api_form        ? EvaluatedFile{Datum::Map{{"job", from_api_form(roots.front())}}}
                              : roots.empty() ? evaluate_file(document.source(), inputs, diagnostics)
                                              : EvaluatedFile{from_plain_json(roots.front(), diagnostics)};
    const Stanza file("job", evaluated.body, diagnostics);
    if (!file) return;
    for (const auto& [key, value] : file.body().members()) {
      if (key != "job") file.problem(key, "stands outside any job; a file of variables goes after --var-file");
    }
    DocumentBuilder builder(document);
    // The budget grows with the file, so that the limit stops what loops generate and not a job that is simply long.
    hcl::Allowance allowance(kStepsOfAByte * std::min(document.source().size(), limits::kYamlBytes));
    std::vector<Stanza> jobs = file.blocks("job");
    if (cluster) {
      for (Stanza& job : jobs) job = as_part_of(*cluster, job);
    }
    for (const Stanza& job : jobs) charge(allowance, job);
    for (const Stanza& job : jobs) check_keys(job, api_form);
    // Other blocks may refer to a missing one, as a check does to a port, and would be blamed for it.
    if (evaluated.gaps.lacks_blocks) return;
    diagnostics.pass_over(std::move(evaluated.gaps.offsets));
    hcl::Allowance pattern_allowance;
    for (const Stanza& job : jobs) rewrite(builder, job, pattern_allowance);
  } catch (const hcl::Fault& fault) {
    diagnostics.problem(fault.offset, "", fault.cause);
  } catch (const DocumentBuilder::Refused& refused) {
    // A limit that the rewritten deployments pass is the fault of the whole file, not of one line.
    diagnostics.problem(0, "", refused.cause);
  }
}

}  // namespace berth::nomad
