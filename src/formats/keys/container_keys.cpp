#include "formats/keys/container_keys.h"

#include <re2/re2.h>

#include "formats/keys/name_syntax.h"
#include "formats/keys/node_values.h"
#include "formats/keys/resource_keys.h"

namespace berth::keys {
namespace {

constexpr std::size_t kMostEntries = 256;

template <auto Parse>
using Words = ListOf<Word<Parse>, kMostEntries>;

/// A map whose keys `ParseKey` checks.
template <auto ParseKey, class Syntax>
struct MapOf {
  template <class T>
  static bool read(Reader& in, const Value& map, std::map<std::string, T>& target) {
    const std::span<const Value> members = in.members(map);
    if (!within_limit(in, map, members.size(), kMostEntries)) return false;
    for (const Value& member : members) {
      const Result<std::string> name = ParseKey(member.key);
      if (!name) in.problem(member, name.error().message);
      if (name) Syntax::read(in, member, target[*name]);
    }
    return map.is_map();
  }
  template <class T>
  static Json write(const std::map<std::string, T>& values) {
    Json map = Json::object();
    for (const auto& [name, value] : values) map[name] = Syntax::write(value);
    return map;
  }
  static Json schema(Definitions& definitions) {
    return {{"type", "object"}, {"additionalProperties", Syntax::schema(definitions)}};
  }
};

/// It becomes a line of /etc/hosts or /etc/resolv.conf.
Result<std::string> parse_one_word(std::string_view text) {
  if (text.find_first_of(" #") == std::string_view::npos) return check_name(text);
  return invalid("{} must be one word", quote(text));
}

/// `host-gateway` is an engine's word for the host.
Result<std::string> parse_address_of_host(std::string_view text) {
  return text == "host-gateway" ? std::string(text) : parse_ip_address(text);
}

Result<std::string> parse_capability(std::string_view text) {
  static const RE2 kCapability("(?:CAP_)?([A-Z_]+)");
  if (std::string name; RE2::FullMatch(upper(text), kCapability, &name)) return name;
  return invalid("{} is not a capability; write it like NET_ADMIN", quote(text));
}

Result<std::string> parse_label_name(std::string_view text) {
  if (!text.starts_with("berth.")) return check_name(text);
  return invalid("labels that start with berth. are Berth's own");
}

Result<Device> parse_device(std::string_view text) {
  static const RE2 kDevice("(/[^:]+)(?::(/[^:]+))?(?::([rwm]{1,3}))?");
  Device device;
  if (has_control_character(text) ||
      !RE2::FullMatch({text.data(), text.size()}, kDevice, &device.host, &device.container, &device.access))
    return invalid("{} is not a device; write it like /dev/fuse or /dev/sda:/dev/xvda:r", quote(text));
  if (device.container.empty()) device.container = device.host;
  if (device.access.empty()) device.access = "rwm";
  return device;
}

struct DeviceMapping : Word<parse_device> {
  static Json write(const Device& device) {
    return fmt::format("{}:{}:{}", device.host, device.container, device.access);
  }
};

Result<std::string> parse_ulimit_name(std::string_view text) {
  constexpr auto kKnown = names("core", "cpu", "data", "fsize", "locks", "memlock", "msgqueue", "nice", "nofile",
                                "nproc", "rss", "rtprio", "rttime", "sigpending", "stack");
  return Reader::choice(text, kKnown).map([&](std::size_t i) { return std::string(kKnown[i]); });
}

Result<Ulimit> parse_ulimit(std::string_view text) {
  const auto soft = to_integer(text.substr(0, text.find(':')));
  const auto hard = to_integer(text.substr(text.find(':') + 1));
  if (soft >= -1 && hard >= -1 && (hard == -1 || (soft != -1 && soft <= hard))) return Ulimit{*soft, *hard};
  return invalid("{} is not a limit; write 4096, \"1024:4096\" for soft and hard, or -1 for none", quote(text));
}

struct SoftAndHard : Parsed<parse_ulimit> {
  static Json write(const Ulimit& limit) {
    return limit.soft == limit.hard ? Json(limit.soft) : Json(fmt::format("{}:{}", limit.soft, limit.hard));
  }
  static Json schema(Definitions& /*definitions*/) {
    return json_literal(R"({"type": ["integer", "string"], "minimum": -1, "pattern": "^-?[0-9]+(:-?[0-9]+)?$"})");
  }
};

/// Each is `PATH` or `PATH:OPTIONS`.
struct TmpfsMounts : Words<parse_absolute_path> {
  static bool read(Reader& in, const Value& list, std::map<std::string, std::string>& mounts) {
    std::vector<std::string> entries;
    const bool read = Words<parse_absolute_path>::read(in, list, entries);
    for (const std::string& entry : entries) {
      const std::size_t colon = entry.find(':');
      mounts[entry.substr(0, colon)] = colon == std::string::npos ? "" : entry.substr(colon + 1);
    }
    return read;
  }
  static Json write(const std::map<std::string, std::string>& mounts) {
    Json list = Json::array();
    for (const auto& [path, options] : mounts)
      list.push_back(options.empty() ? path : fmt::format("{}:{}", path, options));
    return list;
  }
};

template <class Syntax, auto Part, auto Member>
Key<Spec> container_only(std::string_view name, std::string_view description) {
  return key<Syntax, &Spec::pod, Part, Member>(name, description)
      .read_by([](Reader& in, const Value& map, const Value& value, Spec& spec) {
        if (!map["image"] && spec.pod.image.empty())
          return in.problem(value, "is for containers, and there is no image");
        Syntax::read(in, value, (spec.pod.*Part).*Member);
      });
}

template <class Syntax, auto Member>
Key<Spec> network_key(std::string_view name, std::string_view description) {
  return container_only<Syntax, &PodTemplate::network, Member>(name, description);
}

template <class Syntax, auto Member>
Key<Spec> container_key(std::string_view name, std::string_view description) {
  return container_only<Syntax, &PodTemplate::container, Member>(name, description);
}

}  // namespace

KeyTable<Spec>::Rows network_keys() {
  return {
      key<Word<parse_plain_name>, &Spec::pod, &PodTemplate::network, &NetworkSettings::mode>(
          "network_mode",
          "host, for the node's own network; one of the engine's networks; or default, for a task's own.")
          .examples(R"(["host"])"),
      network_key<Word<parse_one_word>, &NetworkSettings::hostname>("hostname", "The container's host name."),
      network_key<Words<parse_ip_address>, &NetworkSettings::dns>("dns", "Name servers.").examples(R"([["10.0.0.2"]])"),
      network_key<Words<parse_one_word>, &NetworkSettings::dns_search>("dns_search", "Domains to search."),
      network_key<Words<parse_one_word>, &NetworkSettings::dns_options>("dns_options", "Options of the resolver."),
      network_key<MapOf<parse_plain_name, Word<parse_address_of_host>>, &NetworkSettings::extra_hosts>(
          "extra_hosts", "Addresses by name, for /etc/hosts.")
          .examples(R"([{"db.example": "10.0.0.5"}])"),
      network_key<Word<parse_one_word>, &NetworkSettings::mac_address>("mac_address", "Of the container's interface."),
  };
}

KeyTable<Spec>::Rows container_keys() {
  using Settings = ContainerSettings;
  return {
      container_key<AbsolutePath, &Settings::work_dir>("work_dir", "The container's working directory."),
      container_key<Flag, &Settings::privileged>("privileged", "Gives it every capability and device."),
      container_key<Words<parse_capability>, &Settings::cap_add>("cap_add", "Capabilities to add.")
          .examples(R"([["NET_ADMIN"]])"),
      container_key<Words<parse_capability>, &Settings::cap_drop>("cap_drop", "Capabilities to drop, or ALL."),
      container_key<Words<check_name>, &Settings::security_opt>("security_opt", "The engine's security options.")
          .examples(R"([["no-new-privileges"]])"),
      container_key<ListOf<DeviceMapping, kMostEntries>, &Settings::devices>("devices", "Devices of the host.")
          .examples(R"([["/dev/fuse", "/dev/sda:/dev/xvda:r"]])"),
      container_key<TmpfsMounts, &Settings::tmpfs>("tmpfs", "Directories in memory.")
          .examples(R"([["/run", "/tmp:size=64m"]])"),
      container_key<MapOf<parse_ulimit_name, SoftAndHard>, &Settings::ulimits>("ulimits",
                                                                               "The kernel's resource limits.")
          .examples(R"([{"nofile": "1024:4096", "memlock": -1}])"),
      container_key<MapOf<parse_plain_name, Text>, &Settings::sysctls>("sysctls", "Settings of the kernel's."),
      container_key<MapOf<parse_label_name, Text>, &Settings::labels>("labels",
                                                                      "The container's labels in the engine."),
      container_key<Size, &Settings::shm_size>("shm_size", "The size of /dev/shm."),
      container_key<Flag, &Settings::read_only>("read_only", "Makes the image's file system read-only."),
      container_key<Flag, &Settings::init>("init", "Runs the engine's init process above the program."),
      container_key<VariableName, &Settings::registry_secret>(
          "registry_secret", "The secret that holds USER:PASSWORD for the image's registry."),
      container_key<Text, &Settings::registry_login>("registry_login",
                                                     "USER:PASSWORD itself, which may have references."),
  };
}

}  // namespace berth::keys
