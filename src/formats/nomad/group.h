#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "formats/foreign/rewriting.h"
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
  /// Whether `inner` is Berth's own invention, since the job gives the port no number.
  bool is_made_up = false;
  /// The position among the group's tasks of the one that declares it, or -1 for the group.
  int task = -1;
  /// The number that the job gives it, where that cannot be `inner`.
  std::int64_t to = 0;
};

[[nodiscard]] inline bool runs_container(const Stanza& task) {
  return task.text("driver") == "docker" || task.text("driver") == "podman";
}
[[nodiscard]] inline bool is_same(const Stanza& a, const Stanza& b) {
  return a.offset() == b.offset() && a.label() == b.label();
}
/// Whether the task runs for as long as the group does, or at least is a main task.
[[nodiscard]] inline bool is_long_lived(const Stanza& task) {
  return !task["lifecycle"] || task.block("lifecycle").flag("sidecar");
}

/// Whether a task that Nomad would put in a chroot names `/alloc`, `/local` or `/secrets`.
[[nodiscard]] bool relies_on_chroot(const Stanza& task);

/// One group of a job, and what the steps have made of it so far.
struct Group {
  const Stanza& job;
  const Stanza& stanza;
  std::vector<Stanza> tasks;
  /// The task that the steps work on: the pod's main program, or in a copy that `add_tasks` makes, another.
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
  /// Sets the volumes of a task other than the main one apart from those of the others.
  std::string volume_suffix;
  /// Whether `alloc`, `local` and `secrets` are volumes that the task sees at its root.
  bool mounts_directories = runs_container(main) || relies_on_chroot(main);

  [[nodiscard]] bool is_container() const { return runs_container(main); }
  [[nodiscard]] bool is_main_task() const { return volume_suffix.empty(); }
  /// Whether `alloc` is a volume, and not simply in the working directory.
  [[nodiscard]] bool has_alloc_volume() const { return mounts_directories || tasks.size() > 1; }
  /// The volume for one of the task's directories, such as `local`.
  [[nodiscard]] std::string volume_for(std::string_view directory) const {
    return std::string(directory) + (directory == "alloc" ? "" : volume_suffix);
  }
  [[nodiscard]] bool is_batch() const { return job.text("type") == "batch" || job.text("type") == "sysbatch"; }
  /// Replaces each `${NAME}` that `env` defines. Other references are left as they are.
  [[nodiscard]] std::string interpolate(const std::string& text) const;
};

/// A `service` block, with the position of its task among the group's, or -1 for one of the group itself.
struct Service {
  Stanza stanza;
  int task = -1;
};
[[nodiscard]] std::vector<Service> services_of(const Group& group);
/// The port that a service means by a label or a number: its own task's first, and else the group's.
[[nodiscard]] std::vector<NamedPort>::iterator find_port(Group& group, const Service& service,
                                                         const std::string& label);

/// Whether the task is a container that some port of the group leads to.
[[nodiscard]] bool has_published_ports(const Group& group, const Stanza& task);
/// Whether the group has a network of its own.
[[nodiscard]] bool is_bridged(const Group& group);

/// The name made DNS-safe, with a warning if that changes it.
[[nodiscard]] Datum dns_name(const Stanza& stanza, const std::string& name);
[[nodiscard]] std::string job_id(const Stanza& job);

/// The variables in which a task finds a key of `meta`.
[[nodiscard]] std::set<std::string> variables_of_meta(const std::string& key);

/// What a task requests, with Nomad's defaults. A megahertz counts as a millicore.
struct TaskResources {
  std::int64_t millicores = 0;
  std::int64_t mebibytes = 0;
};
[[nodiscard]] TaskResources resources_of(const Stanza& task);

[[nodiscard]] Datum words_of(const Stanza& config, std::string_view key);
/// `config`'s `command`, and its `args`.
[[nodiscard]] Datum command_and_arguments(const Stanza& config);
/// Reports each key of a driver's `config` that is not among those `read`.
void check_config_keys(const Stanza& config, std::span<const std::string_view> read);
/// Reports a `volume` block that is not one that Berth can mount.
[[nodiscard]] bool is_host_volume(const Stanza& volume);
/// Parts of `add_program`.
void add_container(Group& group, const Stanza& config);
void add_volumes(Group& group, const Stanza& config);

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
void add_network(Group& group);
void add_restart(Group& group);
void add_tasks(Group& group);
void add_ports(Group& group);
void add_update(Group& group);

}  // namespace berth::nomad
