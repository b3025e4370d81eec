#include "model/permissions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/priority.h"
#include "model/projects.h"
#include "model/tasks.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::string_view kAllowNothing = "nothing";

bool only_tightens(const std::string& security_option) { return security_option.starts_with("no-new-privileges"); }

void add_uses_of_program(const PodTemplate& program, bool has_tasks, std::vector<PrivilegeUse>& uses) {
  const auto add = [&](Privilege privilege, std::string what) { uses.push_back({privilege, std::move(what)}); };
  const ContainerSettings& container = program.container;
  const NetworkSettings& network = program.network;
  if (program.driver() == Driver::Process) add(Privilege::Processes, "runs a process on the node, with no image");
  for (const Mount& mount : program.volumes) {
    if (!mount.path.empty()) add(Privilege::HostPaths, "mounts the node's " + quote(mount.path));
    if (!mount.host_volume.empty()) add(Privilege::HostPaths, "mounts the host volume " + quote(mount.host_volume));
    // Another program could put a link there between the agent's check and the engine's mount.
    if (!mount.subpath.empty() && (has_tasks || !mount.scratch))
      add(Privilege::HostPaths, "mounts the subpath " + quote(mount.subpath));
  }
  for (const Device& device : container.devices) add(Privilege::Devices, "uses the device " + quote(device.host));
  if (container.privileged) add(Privilege::Privileged, "is privileged");
  for (const std::string& option : container.security_opt) {
    if (!only_tightens(option)) add(Privilege::Privileged, "sets the security option " + quote(option));
  }
  for (const std::string& name : container.cap_add) add(Privilege::Capabilities, "adds the capability " + quote(name));
  if (program.driver() == Driver::Container && !network.mode.empty() && network.mode != kOwnNetwork)
    add(Privilege::HostNetwork, "joins the network " + quote(network.mode));
  if (!network.mac_address.empty()) add(Privilege::HostNetwork, "chooses its MAC address");
  if (!program.artifacts.empty()) add(Privilege::Artifacts, "has the agent fetch an artifact");
}

Result<std::vector<Privilege>> parse_privileges(std::string_view text) {
  std::set<Privilege> chosen;
  for (const std::string& word : split(text == kAllowNothing ? "" : text, ',')) {
    const std::optional<Privilege> privilege = named<Privilege>(word);
    if (!privilege) {
      const std::string known =
          fmt::format("; give {}, or some of {}", kAllowNothing, fmt::join(kNames<Privilege>, ", "));
      return invalid("unknown privilege {}{}", quote(word), suggestion(word, kNames<Privilege>, known));
    }
    chosen.insert(*privilege);
  }
  return std::vector<Privilege>(chosen.begin(), chosen.end());
}

}  // namespace

bool Permissions::allows(Privilege privilege, bool to_project_token) const {
  return allow ? std::ranges::count(*allow, privilege) > 0 : !to_project_token;
}

std::optional<int> Permissions::highest_priority(bool for_project_token) const {
  return !max_priority && for_project_token ? std::optional(Spec().priority) : max_priority;
}

const Permissions& permissions_of(const PermissionsByProject& all, std::string_view project) {
  static const Permissions kUnset;
  const auto found = all.find(project);
  return found == all.end() ? kUnset : found->second;
}

std::vector<PrivilegeUse> privileges_used(const PodTemplate& pod) {
  std::vector<PrivilegeUse> uses;
  add_uses_of_program(pod, !pod.tasks.empty(), uses);
  for (const Task& task : pod.tasks) add_uses_of_program(program_of(pod, task), true, uses);
  return uses;
}

std::vector<PrivilegeUse> privileges_used(const Spec& spec) {
  std::vector<PrivilegeUse> uses = privileges_used(spec.pod);
  for (const std::string& service : spec.uses) {
    if (project_in(service) != spec.project) uses.push_back({Privilege::OtherProjects, "uses " + service});
  }
  for (const NeighbourRule& rule : spec.rules.neighbours) {
    if (std::ranges::any_of(rule.pods.projects, [&](const std::string& project) { return project != spec.project; }))
      uses.push_back({Privilege::OtherProjects, "is placed by " + describe(rule.pods)});
  }
  return uses;
}

std::string permission_value(const Permissions& permissions, std::string_view key) {
  if (key != "allow")
    return permissions.max_priority ? std::to_string(*permissions.max_priority) : std::string(kNotSet);
  if (!permissions.allow) return std::string(kNotSet);
  std::vector<std::string> words;
  for (const Privilege privilege : *permissions.allow) words.emplace_back(name_of(privilege));
  return words.empty() ? std::string(kAllowNothing) : join(words, ",");
}

Result<> set_permission_value(Permissions& permissions, std::string_view key, std::string_view text) {
  if (key == "allow") {
    if (text != kNotSet)
      return parse_privileges(text).map([&](std::vector<Privilege> list) { permissions.allow = std::move(list); });
    permissions.allow.reset();
    return {};
  }
  const std::optional<std::int64_t> priority = to_integer(text);
  if (text != kNotSet && (!priority || *priority < 1 || *priority > kHighestPriority))
    return invalid("must be a whole number from 1 to {}, not {}", kHighestPriority, quote(text));
  permissions.max_priority = priority ? std::optional(static_cast<int>(*priority)) : std::nullopt;
  return {};
}

}  // namespace berth
