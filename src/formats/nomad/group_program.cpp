// The main task's driver and its `config`.

#include <algorithm>

#include "formats/keys/parse_names.h"
#include "formats/nomad/group.h"
#include "formats/nomad/task_paths.h"
#include "model/names.h"
#include "model/quantity.h"
#include "model/signals.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

constexpr auto kProcessKeys = names("command", "args");
constexpr auto kJavaKeys = names("jar_path", "class", "class_path", "jvm_options", "args");
constexpr auto kContainerKeys = names("command", "args", "image", "entrypoint", "ports", "port_map", "volumes", "mount",
                                      "mounts", "network_mode", "force_pull");
constexpr auto kIgnoredKeys = names("labels", "logging", "image_pull_timeout", "auth_soft_fail",
                                    "advertise_ipv6_address", "cpu_hard_limit", "cpu_cfs_period");

void check_config_keys(const Stanza& config, std::span<const std::string_view> read) {
  if (!config) return;
  for (const auto& [key, value] : config.body().members()) {
    if (std::ranges::count(read, key) > 0 || is_blank(value)) continue;
    if (std::ranges::count(kIgnoredKeys, key) > 0) {
      config.ignored(key);
    } else {
      config.unsupported(
          key, key == "auth"
                   ? "Berth takes a registry's password from the node; log in there, and take this out"
                   : "Berth has no such setting, so the task would run differently; take it out if it can do without");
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

class Volumes {
 public:
  explicit Volumes(const Group& group) : group_(group), uses_task_volume_(group.uses_task_volume) {}

  void add_binds(const Stanza& config) {
    for (const std::string& entry : config.texts("volumes")) {
      const std::vector<std::string> parts = split(entry, ':');
      const std::string mode = parts.size() > 2 ? parts[2] : "rw";
      if (parts.size() < 2 || parts.size() > 3 || (mode != "rw" && mode != "ro") ||
          !bind(parts[0], parts[1], mode == "ro"))
        config.unsupported(
            "volumes",
            "Berth mounts a fixed path of the host or of the task, as in /srv/data:/data or local/site:/site:ro");
    }
    for (const std::string_view key : {"mount", "mounts"}) {
      for (const Stanza& mount : config.blocks(key)) {
        const bool plain = std::ranges::all_of(mount.body().members(), [](const auto& member) {
          return std::ranges::count(names("type", "source", "target", "readonly"), member.first) > 0;
        });
        if (!plain || mount.text("type") != "bind" ||
            !bind(mount.text("source"), mount.text("target"), mount.flag("readonly")))
          mount.unsupported(
              "",
              "Berth mounts only type = \"bind\", from a fixed path of the host or of the task, with no other options");
      }
    }
  }

  /// With Nomad's three directories for a task.
  Datum finish() {
    for (const std::string name : {"alloc", "local", "secrets"}) {
      const std::string mount = fmt::format("/{}{}", targets_.contains('/' + name) ? "nomad-" : "", name);
      volumes_.emplace_back(Datum::Map{{"name", name}, {"mount", mount}, {"scratch", Datum::boolean(true)}});
    }
    if (uses_task_volume_)
      volumes_.emplace_back(
          Datum::Map{{"name", std::string(kTaskVolume)}, {"mount", "/nomad-task"}, {"scratch", Datum::boolean(true)}});
    return std::move(volumes_);
  }

 private:
  bool bind(const std::string& from, const std::string& to, bool readonly) {
    const std::string source = group_.interpolate(from);
    const std::string target = group_.interpolate(to);
    const auto absolute = [](const std::string& path) {
      return path.starts_with('/') && path.find("${") == std::string::npos && !has_control_character(path);
    };
    if (!absolute(target) || !targets_.insert(target).second) return false;
    Datum::Map volume{{"mount", target}, {"readonly", Datum::boolean(readonly)}};
    if (absolute(source)) {
      volume["path"] = source;
    } else {
      const std::optional<TaskPath> place = source.starts_with('/') ? std::nullopt : task_path(group_, from);
      // The task's whole directory would have to hold the other volumes.
      if (!place || (place->volume == kTaskVolume && place->path == ".")) return false;
      volume.insert({{"name", place->volume}, {"subpath", place->path}, {"scratch", Datum::boolean(true)}});
      uses_task_volume_ = uses_task_volume_ || place->volume == kTaskVolume;
    }
    volumes_.emplace_back(std::move(volume));
    return true;
  }

  const Group& group_;
  bool uses_task_volume_;
  Datum::List volumes_;
  std::set<std::string> targets_;
};

void add_container(Group& group, const Stanza& config) {
  check_config_keys(config, kContainerKeys);
  std::string image = group.interpolate(config.text("image"));
  for (const std::string_view scheme : {"docker://", "https://"}) {
    if (image.starts_with(scheme)) image.erase(0, scheme.size());
  }
  if (const auto name = parse_image(image)) {
    group.deployment["image"] = text_at(config["image"].offset(), *name);
  } else {
    config.unsupported("image", name.error().message);
  }
  if (config.flag("force_pull")) group.deployment["pull"] = "always";
  group.deployment["command"] = words_of(config, "entrypoint");
  group.deployment["args"] = command_and_arguments(config);
  if (const std::string mode = config.text("network_mode"); !mode.empty() && mode != "bridge")
    config.unsupported("network_mode", "an agent's --container-network sets this for all its containers; take it out");

  const std::vector<std::string> listed = config.texts("ports");
  const std::set<std::string> published(listed.begin(), listed.end());
  // A bridge maps every port of the group, as does a network in the task itself.
  const auto is_bridge = [](const Stanza& network) { return network.text("mode") == "bridge"; };
  if (std::ranges::any_of(group.stanza.blocks("network"), is_bridge) || group.main.block("resources")["network"])
    return;

  for (const NamedPort& port : group.ports) {
    if (!published.contains(port.label) && group.tasks.size() == 1)
      config.diagnostics().warning(
          port.offset, fmt::format("the port {} is published, though config.ports leaves it out", quote(port.label)));
  }
}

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

}  // namespace

void add_program(Group& group) {
  const Stanza& task = group.main;
  const Stanza config = task.block("config");
  const std::string driver = task.text("driver");
  if (!task.text("user").empty()) group.deployment["user"] = task["user"];
  if (group.is_container()) {
    add_container(group, config);
    Volumes volumes(group);
    volumes.add_binds(config);
    group.deployment["volumes"] = volumes.finish();

  } else if (driver == "exec" || driver == "raw_exec" || driver == "java") {
    check_config_keys(config, driver == "java" ? std::span<const std::string_view>(kJavaKeys) : kProcessKeys);
    if (driver == "java") group.deployment["command"] = java_command(config);
    group.deployment["directories"] =
        Datum::List{"local", "secrets", "tmp", "alloc", "alloc/data", "alloc/logs", "alloc/tmp"};
    if (!config.text("command").empty()) group.deployment["command"] = command_and_arguments(config);
  } else if (task) {
    task.unsupported("driver",
                     fmt::format("Berth has docker, podman, exec, raw_exec and java, and not {}", quote(driver)));
  }
  if (driver == "exec" || driver == "java") {
    group.deployment.emplace("user", "nobody");
    task.diagnostics().ignored(task["driver"].offset(), "the chroot of " + driver);
  }
  check_identity(task);
  add_stopping(group);
}

}  // namespace berth::nomad
