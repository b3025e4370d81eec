// The variables that Nomad gives a task, in terms of what an agent can fill in.

#include <algorithm>
#include <cctype>

#include "formats/nomad/group.h"
#include "model/file_names.h"
#include "model/references.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// The most text that `interpolate` inserts, which is far more than an image's name or a path needs.
constexpr std::size_t kMostInterpolated = 8192;

/// A variable is set under its own name, for references, and under this one, which a shell accepts.
std::string for_a_shell(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '_');
  return name;
}

void add_port_variables(Datum::Map& env, const NamedPort& port, const std::string& label) {
  const std::string own = port.to != 0 ? std::to_string(port.to) : fmt::format("${{PORT_{}}}", port.inner);
  const std::string host = fmt::format("${{HOST_PORT_{}}}", port.inner);
  const std::string address = "${node.address}";
  const std::map<std::string_view, std::string> values{{"PORT", own},
                                                       {"ALLOC_PORT", own},
                                                       {"HOST_PORT", host},
                                                       {"IP", address},
                                                       {"HOST_IP", address},
                                                       {"ADDR", address + ':' + host},
                                                       {"HOST_ADDR", address + ':' + host}};
  for (const auto& [kind, value] : values) {
    const std::string name = fmt::format("NOMAD_{}_{}", kind, label);
    env[name] = env[for_a_shell(name)] = value;
  }
}

}  // namespace

std::string Group::interpolate(const std::string& text) const {
  std::size_t added = 0;
  return fill_references(text, [&](const std::string& name) -> std::optional<std::string> {
    const auto found = env.find(name);
    if (found == env.end()) return std::nullopt;
    added += found->second.bytes();
    return added > kMostInterpolated ? std::nullopt : std::optional(found->second.text());
  });
}

std::set<std::string> variables_of_meta(const std::string& key) {
  const std::string name = "NOMAD_META_" + key;
  return {name, for_a_shell(name), upper(name), for_a_shell(upper(name))};
}

void add_environment(Group& group) {
  const Stanza& job = group.job;
  const auto either = [](const std::string& first, const std::string& second) {
    return first.empty() ? second : first;
  };
  const std::string name = either(job.text("name"), job_id(job));
  const TaskResources task_resources = resources_of(group.main);
  const bool container = group.is_container();
  const auto volume = [&](std::string_view directory) {
    return fmt::format("${{{}}}", volume_variable(group.volume_for(directory)));
  };
  Datum::Map& env = group.env = {
      {"NOMAD_JOB_ID", job_id(job)},
      {"NOMAD_JOB_NAME", name},
      {"NOMAD_GROUP_NAME", group.stanza.label()},
      {"NOMAD_TASK_NAME", group.main.label()},
      {"NOMAD_NAMESPACE", either(job.text("namespace"), "default")},
      {"NOMAD_REGION", either(job.text("region"), "global")},
      {"NOMAD_DC", "${node.datacenter}"},
      {"NOMAD_ALLOC_ID", "${BERTH_POD}"},
      {"NOMAD_SHORT_ALLOC_ID", "${BERTH_POD}"},
      {"NOMAD_ALLOC_INDEX", "${BERTH_REPLICA}"},
      {"NOMAD_ALLOC_NAME", fmt::format("{}.{}[${{BERTH_REPLICA}}]", job_id(job), group.stanza.label())},
      {"NOMAD_CPU_LIMIT", std::to_string(task_resources.millicores)},
      {"NOMAD_MEMORY_LIMIT", std::to_string(task_resources.mebibytes)},
      {"NOMAD_ALLOC_DIR", group.has_alloc_volume() ? "${VOLUME_ALLOC}" : "${BERTH_WORK_DIR}/alloc"},
      {"NOMAD_TASK_DIR", container ? volume("local") : "${BERTH_WORK_DIR}/local"},
      {"NOMAD_SECRETS_DIR", container ? volume("secrets") : "${BERTH_WORK_DIR}/secrets"},
  };
  for (const NamedPort& port : group.ports) {
    const Stanza& owner = port.task < 0 ? group.main : group.tasks[port.task];
    add_port_variables(env, port, is_same(owner, group.main) ? port.label : owner.label() + '_' + port.label);
  }
  if (const auto most = group.main.block("resources").whole("memory_max", -1); most > 0)
    env["NOMAD_MEMORY_MAX_LIMIT"] = std::to_string(*most);
  for (const Stanza* level : std::initializer_list<const Stanza*>{&job, &group.stanza, &group.main}) {
    for (const auto& [key, value] : level->pairs("meta")) {
      for (const std::string& variable : variables_of_meta(key)) env[variable] = value;
    }
  }
  for (const auto& [key, value] : group.main.pairs("env")) env[key] = value;
  group.deployment["env"] = env;
  group.deployment["expand"] = Datum::boolean(true);
}

}  // namespace berth::nomad
