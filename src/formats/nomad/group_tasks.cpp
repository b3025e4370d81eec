// The tasks of a group other than the main one.

#include "formats/nomad/group.h"
#include "model/tasks.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

std::string hook_of(const Stanza& task) { return task.block("lifecycle").text("hook"); }

/// Nomad starts all `prestart` tasks at once, so one that runs to its end may wait for a sidecar. Sidecars are
/// therefore listed first, and tasks that start with the main one after both.
int stage_of(const Stanza& task) {
  if (hook_of(task) != "prestart") return 2;
  return is_long_lived(task) ? 0 : 1;
}

void add_timing(Datum::Map& entry, const Group& group, const Stanza& task) {
  const std::string hook = hook_of(task);
  if (task["lifecycle"] && hook != "prestart" && hook != "poststart" && hook != "poststop")
    task.block("lifecycle").problem("hook", "must be prestart, poststart or poststop");
  const bool is_sidecar = task["lifecycle"] && is_long_lived(task) && hook != "poststop";
  const bool runs_to_its_end = task["lifecycle"] ? !is_sidecar : group.is_batch();
  if (hook == "poststop") entry["when"] = "after";
  if (hook == "prestart" && !is_sidecar) entry["when"] = "before";
  if (hook == "poststart") entry["follows_main"] = Datum::boolean(true);
  // A leader takes the other tasks down with it.
  if (runs_to_its_end && !entry.contains("when") && !group.main.flag("leader")) entry["awaited"] = Datum::boolean(true);
  entry["restart"] = runs_to_its_end ? "on_failure" : "always";
  const Stanza restart = task.block("restart").inheriting(group.stanza.block("restart"));
  if (const auto attempts = restart.whole("attempts"); attempts && runs_to_its_end)
    entry["retries"] = text_at(restart.offset(), *attempts);
}

/// As in Nomad, a container has a network to itself. But the pod's ports lead to one network, so those with ports
/// share that, and its settings. Returns whether the task does.
bool choose_network(Datum::Map& entry, Group& group, const Stanza& task) {
  if (!runs_container(task)) {
    if (!is_bridged(group)) entry["network_mode"] = std::string(kHostNetwork);
    return false;
  }
  if (entry.contains("network_mode") && entry["network_mode"].text() == kHostNetwork) return false;
  if (!has_published_ports(group, task)) {
    entry.emplace("network_mode", std::string(kOwnNetwork));
    return false;
  }
  for (const char* key :
       {"network_mode", "hostname", "dns", "dns_search", "dns_options", "extra_hosts", "mac_address"}) {
    const auto own = entry.extract(key);
    if (own.empty()) continue;
    if (!group.is_container()) {
      task.diagnostics().unsupported(own.mapped().offset(), key,
                                     "beside a process, a container with ports is on the host's network");
    } else if (const auto [shared, is_new] = group.deployment.emplace(key, own.mapped());
               !is_new && !(shared->second == own.mapped())) {
      task.diagnostics().warning(
          own.mapped().offset(),
          fmt::format("the task {} shares the main task's network, and so its {}", quote(task.label()), key));
    }
  }
  return true;
}

Datum task_entry(Group& group, const Stanza& task, std::size_t number) {
  Group own{group.job, group.stanza, group.tasks, task, group.has_siblings, group.pattern_allowance, group.ports};
  own.volume_suffix = fmt::format("-{}", number);
  for (const auto step : {add_resources, add_environment, add_runs, add_files, add_program, add_check}) step(own);
  Datum::Map entry = std::move(own.deployment);
  entry.erase("stop_delay");
  if (task.duration("shutdown_delay") > 0s) task.ignored("shutdown_delay");
  entry["name"] = dns_name(task, task.label());
  if (!entry.contains("image")) entry["inherit"] = Datum::boolean(false);
  if (choose_network(entry, group, task) && !is_bridged(group) && is_long_lived(task) && group.is_container()) {
    task.diagnostics().warning(
        task.offset(), fmt::format("the task {} shares the main task's network, so the two cannot listen on one port",
                                   quote(task.label())));
  }
  add_timing(entry, group, task);
  return Datum(std::move(entry)).at(task.offset());
}

}  // namespace

void add_tasks(Group& group) {
  if (group.main["lifecycle"]) group.main.unsupported("lifecycle", "a group needs a main task, which has none");
  std::vector<Stanza> others;
  std::ranges::copy_if(group.tasks, std::back_inserter(others),
                       [&](const Stanza& task) { return !is_same(task, group.main); });
  if (others.size() > kMostTasks)
    return others[kMostTasks].problem("", fmt::format("is past the limit of {} tasks beside the main one", kMostTasks));
  std::ranges::stable_sort(others, {}, stage_of);
  Datum::List entries;
  for (const Stanza& task : others) {
    entries.push_back(task_entry(group, task, entries.size() + 1));
    if (task.flag("leader")) task.unsupported("leader", "a pod ends with its main task; make one of those the leader");
  }
  group.deployment["tasks"] = std::move(entries);
}

}  // namespace berth::nomad
