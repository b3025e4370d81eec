// The `config` of the drivers `docker` and `podman`.

#include "formats/keys/parse_names.h"
#include "formats/nomad/group.h"
#include "formats/nomad/task_paths.h"
#include "model/container.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

constexpr auto kContainerKeys =
    names("command", "args", "image", "entrypoint", "ports", "port_map", "volumes", "mount", "mounts", "network_mode",
          "force_pull", "cpu_hard_limit", "hostname", "dns_servers", "dns_search_domains", "dns_options", "extra_hosts",
          "work_dir", "working_dir", "privileged", "cap_add", "cap_drop", "security_opt", "devices", "ulimit", "sysctl",
          "labels", "shm_size", "readonly_rootfs", "init", "mac_address", "auth");

/// Nomad pulls an image anew at each start if its tag is `latest`, or it has none.
bool is_latest(std::string_view image) {
  const std::string_view last = image.substr(image.rfind('/') + 1);
  return last.ends_with(":latest") || last.find_first_of(":@$") == std::string_view::npos;
}

void add_image(Group& group, const Stanza& config) {
  std::string image = group.interpolate(config.text("image"));
  for (const std::string_view scheme : {"docker://", "https://"}) {
    if (image.starts_with(scheme)) image.erase(0, scheme.size());
  }
  const auto name = parse_image_with_references(image);
  if (!name) return config.unsupported("image", name.error().message);
  group.deployment["image"] = text_at(config["image"].offset(), *name);
  if (config.flag("force_pull") || is_latest(*name)) group.deployment["pull"] = "always";
}

void add_network_settings(Group& group, const Stanza& config) {
  Datum::Map& settings = group.deployment;
  if (const std::string mode = config.text("network_mode"); !mode.empty() && mode != "bridge") {
    if (!parse_plain_name(mode)) return config.unsupported("network_mode", "must be host, or the name of a network");
    settings["network_mode"] = config["network_mode"];
  }
  if (!config.text("hostname").empty()) settings["hostname"] = config["hostname"];
  for (const auto& [from, to] :
       {std::pair{"dns_servers", "dns"}, {"dns_search_domains", "dns_search"}, {"dns_options", "dns_options"}}) {
    if (const Datum words = words_of(config, from)) settings[to] = words;
  }
  Datum::Map hosts;
  for (const std::string& entry : config.texts("extra_hosts"))
    hosts[entry.substr(0, entry.find(':'))] =
        text_at(config["extra_hosts"].offset(), entry.substr(entry.find(':') + 1));
  if (!hosts.empty()) settings["extra_hosts"] = std::move(hosts);
  if (!config.text("mac_address").empty()) settings["mac_address"] = config["mac_address"];
}

void add_settings(Group& group, const Stanza& config) {
  Datum::Map& deployment = group.deployment;
  for (const char* key : {"work_dir", "working_dir"}) {
    const std::string path = group.interpolate(with_task_directories(config.text(key), "/"));
    if (!path.empty()) deployment["work_dir"] = text_at(config[key].offset(), path);
  }
  for (const auto& [from, to] :
       {std::pair{"privileged", "privileged"}, {"readonly_rootfs", "read_only"}, {"init", "init"}}) {
    if (config.flag(from)) deployment[to] = Datum::boolean(true);
  }
  for (const char* key : {"cap_add", "cap_drop", "security_opt"}) deployment[key] = words_of(config, key);
  for (const auto& [from, to] : {std::pair{"ulimit", "ulimits"}, {"sysctl", "sysctls"}, {"labels", "labels"}}) {
    if (Datum::Map pairs = config.pairs(from); !pairs.empty()) deployment[to] = std::move(pairs);
  }
  if (!is_blank(config["shm_size"])) {
    const std::string size = config.text("shm_size");
    deployment["shm_size"] = text_at(config["shm_size"].offset(), to_integer(size) ? size + 'b' : size);
  }
  if (const Stanza auth = config.block("auth"); !auth.text("username").empty())
    deployment["registry_login"] = text_at(auth.offset(), auth.text("username") + ':' + auth.text("password"));
  Datum::List devices;
  for (const Stanza& device : config.blocks("devices")) {
    std::string entry = device.text("host_path");
    for (const char* key : {"container_path", "cgroup_permissions"}) {
      if (!device.text(key).empty()) entry += ':' + device.text(key);
    }
    devices.push_back(text_at(device.offset(), entry));
  }
  if (!devices.empty()) deployment["devices"] = std::move(devices);
}

}  // namespace

void add_container(Group& group, const Stanza& config) {
  check_config_keys(config, kContainerKeys);
  add_image(group, config);
  group.deployment["command"] = words_of(config, "entrypoint");
  group.deployment["args"] = command_and_arguments(config);
  if (!group.deployment.contains("image")) return;
  add_network_settings(group, config);
  add_settings(group, config);
}

}  // namespace berth::nomad
