// A task's driver and its `config`.

#include <re2/re2.h>

#include <algorithm>

#include "formats/nomad/group.h"
#include "model/names.h"
#include "model/quantity.h"
#include "model/signals.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

constexpr auto kProcessKeys = names("command", "args");
constexpr auto kJavaKeys = names("jar_path", "class", "class_path", "jvm_options", "args");
constexpr auto kIgnoredKeys =
    names("logging", "image_pull_timeout", "auth_soft_fail", "advertise_ipv6_address", "cpu_cfs_period");

Datum java_command(const Stanza& config) {
  if (config.text("jar_path").empty() && config.text("class").empty())
    config.unsupported("", "needs jar_path or class");
  Datum::List words{"java"};
  for (const std::string& option : config.texts("jvm_options")) words.emplace_back(option);
  if (!config.text("class_path").empty()) words.insert(words.end(), {Datum("-cp"), Datum(config.text("class_path"))});
  if (!config.text("jar_path").empty()) words.insert(words.end(), {Datum("-jar"), Datum(config.text("jar_path"))});
  if (!config.text("class").empty()) words.emplace_back(config.text("class"));
  for (const std::string& argument : config.texts("args")) words.emplace_back(argument);
  return Datum(std::move(words)).at(config.offset());
}

bool mentions(const Datum& value, std::string_view word) {
  if (value.is_list())
    return std::ranges::any_of(value.items(), [&](const Datum& item) { return mentions(item, word); });
  if (value.is_map())
    return std::ranges::any_of(value.members(), [&](const auto& member) { return mentions(member.second, word); });
  return value && lower(value.text()).find(word) != std::string::npos;
}

/// Nomad's example job asks for an identity and does nothing with it, and so do the jobs that began as copies of it.
void check_identity(const Stanza& task) {
  for (const Stanza& identity : task.blocks("identity")) {
    const std::string name = identity.text("name") + identity.text("Name");
    const bool is_used = (!name.empty() && name != "default") || mentions(task.body(), "nomad_token") ||
                         mentions(task.body(), "api.sock");
    is_used ? identity.unsupported("", "Berth gives a pod no token of its own; give it one as a secret")
            : identity.ignored("");
  }
}

void add_stopping(Group& group) {
  const Stanza& task = group.main;
  group.deployment["stop_grace"] =
      text_at(task["kill_timeout"].offset(), spell(task.duration("kill_timeout").value_or(5s)));
  const Duration delay =
      task.duration("shutdown_delay").value_or(0s) + group.stanza.duration("shutdown_delay").value_or(0s);
  if (delay > 0s) group.deployment["stop_delay"] = text_at(task.offset(), spell(delay));
  const std::string signal = task.text("kill_signal");
  if (signal_named(signal)) {
    group.deployment["stop_signal"] = signal;
  } else if (!signal.empty()) {
    task.unsupported("kill_signal", "is not a signal of Linux; write it like SIGINT");
  } else if (!group.is_container()) {
    group.deployment["stop_signal"] = "SIGINT";
  }
}

/// All the text in which a task's program may be given a path.
std::string program_text_of(const Stanza& task) {
  Datum::List parts{task["config"], task["env"]};
  for (const Stanza& file : task.blocks("template")) parts.push_back(file["data"]);
  return Datum(std::move(parts)).to_json();
}

}  // namespace

bool relies_on_chroot(const Stanza& task) {
  static const RE2 kPath(R"((?:[\s"'=:(,<>]|\\[nt]|file://)/(?:alloc|local|secrets)\b)");
  return (task.text("driver") == "exec" || task.text("driver") == "java") &&
         RE2::PartialMatch(program_text_of(task), kPath);
}

void check_config_keys(const Stanza& config, std::span<const std::string_view> read) {
  if (!config) return;
  for (const auto& [key, value] : config.body().members()) {
    if (std::ranges::count(read, key) > 0 || is_blank(value)) continue;
    if (std::ranges::count(kIgnoredKeys, key) > 0) {
      config.ignored(key);
    } else {
      config.unsupported(
          key, "Berth has no such setting, so the task would run differently; take it out if it can do without");
    }
  }
}

Datum words_of(const Stanza& config, std::string_view key) {
  const std::vector<std::string> words = config.texts(key);
  return words.empty() ? Datum() : Datum(Datum::List(words.begin(), words.end())).at(config[key].offset());
}

Datum command_and_arguments(const Stanza& config) {
  std::vector<std::string> words = config.texts("args");
  if (!config.text("command").empty()) words.insert(words.begin(), config.text("command"));
  return words.empty() ? Datum() : Datum(Datum::List(words.begin(), words.end())).at(config.offset());
}

void add_program(Group& group) {
  const Stanza& task = group.main;
  const Stanza config = task.block("config");
  const std::string driver = task.text("driver");
  if (!task.text("user").empty()) group.deployment["user"] = task["user"];
  if (group.is_container()) {
    add_container(group, config);
  } else if (driver == "exec" || driver == "raw_exec" || driver == "java") {
    check_config_keys(config, driver == "java" ? std::span<const std::string_view>(kJavaKeys) : kProcessKeys);
    if (driver == "java") group.deployment["command"] = java_command(config);
    if (program_text_of(task).find("../alloc") != std::string::npos)
      task.diagnostics().warning(task.offset(), "a process has no ../alloc; write ${NOMAD_ALLOC_DIR}");
    Datum::List directories = group.mounts_directories ? Datum::List{"tmp"} : Datum::List{"local", "secrets", "tmp"};
    if (!group.has_alloc_volume())
      directories.insert(directories.end(), {"alloc", "alloc/data", "alloc/logs", "alloc/tmp"});
    group.deployment["directories"] = std::move(directories);
    if (!config.text("command").empty()) group.deployment["command"] = command_and_arguments(config);
  } else if (task) {
    task.unsupported("driver",
                     fmt::format("Berth has docker, podman, exec, raw_exec and java, and not {}", quote(driver)));
  }
  if (driver == "exec" || driver == "java") {
    group.deployment.emplace("user", "nobody");
    task.diagnostics().ignored(task["driver"].offset(), "the chroot of " + driver);
  }
  add_volumes(group, config);
  check_identity(task);
  add_stopping(group);
}

}  // namespace berth::nomad
