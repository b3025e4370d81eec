#pragma once

#include <string>
#include <vector>

#include "formats/nomad/stanza.h"

// The steps that rewrite one group of a job as a deployment. Each value keeps the offset of what it was made from, so
// that the validation which all formats share names the job's own lines.
namespace berth::nomad {

struct NamedPort {
  std::string label;
  /// What the pod listens on, which is also the port's key; and the host's, or 0 for any.
  std::int64_t inner = 0;
  std::int64_t host = 0;
  std::uint32_t offset = 0;
};

struct Group {
  const Stanza& job;
  const Stanza& stanza;
  std::vector<Stanza> tasks;
  /// The one that the pod runs. Absent where there is none.
  Stanza main;
  /// Whether the job has other groups.
  bool has_siblings = false;

  std::vector<NamedPort> ports;
  Datum::Map env;
  Datum::Map deployment;

  [[nodiscard]] bool is_container() const { return main.text("driver") == "docker" || main.text("driver") == "podman"; }
  [[nodiscard]] bool is_batch() const { return job.text("type") == "batch" || job.text("type") == "sysbatch"; }
  /// With the references that are the same for every pod filled in.
  [[nodiscard]] std::string settled(const std::string& text) const;
};

/// As it would be typed, at that place in the job.
template <class T>
[[nodiscard]] Datum written(std::uint32_t offset, const T& value) {
  return Datum(fmt::format("{}", value)).at(offset);
}

[[nodiscard]] std::string job_id(const Stanza& job);

struct Ask {
  std::int64_t millicores = 0;
  std::int64_t mebibytes = 0;
};
[[nodiscard]] Ask ask_of(const Stanza& task);

// In this order.
void add_resources(Group& group);
void add_rules(Group& group);
void find_ports(Group& group);
void add_environment(Group& group);
void add_program(Group& group);
void add_check(Group& group);
void add_ports(Group& group);
void add_restart(Group& group);
void add_update(Group& group);

}  // namespace berth::nomad
