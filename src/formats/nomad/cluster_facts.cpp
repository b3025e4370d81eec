#include "formats/nomad/cluster_facts.h"

#include "formats/foreign/rewriting.h"
#include "formats/nomad/group.h"

namespace berth::nomad {
namespace {

Datum task_in(const ClusterFacts& cluster, const Stanza& task) {
  constexpr std::int64_t kMostCores = 1 << 20;
  Datum::Map members = task.body().members();
  const Stanza resources = task.block("resources");
  if (const std::int64_t cores = resources.whole("cores").value_or(0); cores > 0 && cluster.megahertz_of_a_core > 0) {
    Datum::Map asked = resources.body().members();
    asked["cpu"] = text_at(resources["cores"].offset(), std::min(cores, kMostCores) * cluster.megahertz_of_a_core);
    asked.erase("cores");
    members["resources"] = Datum(std::move(asked)).at(resources.offset());
  }
  if (cluster.lists_drivers && !task.text("driver").empty()) {
    Datum::List constraints = one_or_more(task["constraint"]);
    constraints.emplace_back(
        Datum::Map{{"attribute", fmt::format("${{attr.driver.{}}}", task.text("driver"))}, {"operator", "is_set"}});
    members["constraint"] = std::move(constraints);
  }
  return Datum(std::move(members)).at(task.offset());
}

/// For a job or a group.
Datum::Map with_tasks_in(const ClusterFacts& cluster, const Stanza& parent) {
  Datum::Map members = parent.body().members();
  Datum::List tasks;
  for (const Stanza& task : parent.blocks("task")) tasks.push_back(task_in(cluster, task));
  if (!tasks.empty()) members["task"] = std::move(tasks);
  return members;
}

}  // namespace

std::string project_of_job(std::string_view nomad_namespace, std::string_view id) {
  const bool is_default = nomad_namespace.empty() || nomad_namespace == "default";
  return made_dns_safe(is_default ? std::string(id) : fmt::format("{}-{}", nomad_namespace, id));
}

Stanza as_part_of(const ClusterFacts& cluster, const Stanza& job) {
  Datum::Map members = with_tasks_in(cluster, job);
  Datum::List groups;
  for (const Stanza& group : job.blocks("group"))
    groups.push_back(Datum(with_tasks_in(cluster, group)).at(group.offset()));
  if (!groups.empty()) members["group"] = std::move(groups);
  members["id"] = project_of_job(job.text("namespace"), job_id(job));
  members.erase("namespace");
  return {"job", Datum(std::move(members)).at(job.offset()), job.diagnostics()};
}

}  // namespace berth::nomad
