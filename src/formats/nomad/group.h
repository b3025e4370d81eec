#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/nomad/stanza.h"

// The steps that rewrite one group of a job as a deployment. Each value keeps the offset of what it was made from, so
// that the validation which all formats share names the job's own lines.
namespace berth::nomad {

struct NamedPort {
  std::string label;
  /// The number that the pod listens on, by which Berth identifies the port.
  std::int64_t inner = 0;
  /// 0 takes any free port of the host.
  std::int64_t host = 0;
  std::uint32_t offset = 0;
};

/// One group of a job, and what the steps have made of it so far.
struct Group {
  const Stanza& job;
  const Stanza& stanza;
  std::vector<Stanza> tasks;
  /// The task that the pod runs. Absent where there is none.
  Stanza main;
  /// Whether the job has other groups.
  bool has_siblings = false;
  /// For the patterns that the steps compile, in all the groups of the file.
  hcl::Allowance& pattern_allowance;

  std::vector<NamedPort> ports;
  Datum::Map env;
  Datum::Map deployment;
  /// Whether something is put in a container's task directory, outside the three that it always has.
  bool uses_task_volume = false;

  [[nodiscard]] bool is_container() const { return main.text("driver") == "docker" || main.text("driver") == "podman"; }
  [[nodiscard]] bool is_batch() const { return job.text("type") == "batch" || job.text("type") == "sysbatch"; }
  /// Replaces each `${NAME}` that `env` defines. Other references are left as they are.
  [[nodiscard]] std::string interpolate(const std::string& text) const;
};

/// The value as text, at an offset in the job so that a message about it names that line.
template <class T>
[[nodiscard]] Datum text_at(std::uint32_t offset, const T& value) {
  return Datum(fmt::format("{}", value)).at(offset);
}

[[nodiscard]] std::string job_id(const Stanza& job);

/// The variables in which a task finds a key of `meta`.
[[nodiscard]] std::set<std::string> variables_of_meta(const std::string& key);

/// What a task requests, with Nomad's defaults. A megahertz counts as a millicore.
struct TaskResources {
  std::int64_t millicores = 0;
  std::int64_t mebibytes = 0;
};
[[nodiscard]] TaskResources resources_of(const Stanza& task);

// The steps run in this order, as later ones use what earlier ones set.
void add_resources(Group& group);
void add_rules(Group& group);
void find_ports(Group& group);
void add_environment(Group& group);
void add_runs(Group& group);
void add_files(Group& group);
void add_program(Group& group);
void add_services(Group& group);
void add_check(Group& group);
void add_ports(Group& group);
void add_restart(Group& group);
void add_update(Group& group);

}  // namespace berth::nomad
