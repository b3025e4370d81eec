#include "agent/drivers/container/api.h"

#include <algorithm>
#include <ctime>

#include "formats/json.h"
#include "model/text.h"

namespace berth::agent::api {
namespace {

constexpr const char* kOwnerLabel = "berth.agent";
constexpr const char* kPodLabel = "berth.pod";
/// In microseconds. The kernel takes no quota below a millisecond.
constexpr std::int64_t kCpuPeriod = 100'000;
constexpr std::int64_t kLeastContainerQuota = 1'000;
/// Docker refuses less.
constexpr std::int64_t kLeastMemory = 6 << 20;
constexpr std::size_t kLongestMessage = 500;
/// As Go spells these errors, in lower case. Engines pass them on in their messages.
constexpr auto kDiskFaults = names("no space left on device", "disk quota exceeded", "input/output error");
constexpr auto kProgramFaults = names("executable file not found", "no such file or directory", "not a directory",
                                      "is a directory", "permission denied", "exec format error");

const Json& at(const Json& json, std::initializer_list<const char*> path) {
  static const Json kNothing;
  const Json* here = &json;
  for (const char* key : path) {
    const auto found = here->find(key);
    if (found == here->end()) return kNothing;
    here = &*found;
  }
  return *here;
}

std::string text(const Json& json) { return json.is_string() ? json.get<std::string>() : ""; }
std::int64_t number(const Json& json) { return json.is_number_integer() ? json.get<std::int64_t>() : 0; }
std::string shown(std::string_view message) { return printable(trim(message.substr(0, kLongestMessage))); }

/// The first of the phrases that the message holds, or empty.
std::string_view phrase_in(std::string_view message, std::span<const std::string_view> phrases) {
  const std::string lowered = lower(message);
  const auto found =
      std::ranges::find_if(phrases, [&](std::string_view phrase) { return lowered.find(phrase) != std::string::npos; });
  return found != phrases.end() ? *found : std::string_view();
}

net::Request post(std::vector<std::string> path, const Json& body) {
  return {
      .method = "POST", .path = std::move(path), .headers = {{"content-type", "application/json"}}, .body = dump(body)};
}

Json filter_for(const std::string& owner) {
  return {{"label", Json::array({fmt::format("{}={}", kOwnerLabel, owner)})}};
}

void add_binds(Json& host, const std::vector<Bind>& binds) {
  for (const Bind& bind : binds) {
    // Only `Binds` can ask for a label, and only `Mounts` fails for a source that is missing.
    if (bind.fits_mounts() && !(bind.relabel && bind.fits_binds())) {
      host["Mounts"].push_back(
          {{"Type", "bind"}, {"Source", bind.source}, {"Target", bind.target}, {"ReadOnly", bind.readonly}});
    } else {
      host["Binds"].push_back(
          fmt::format("{}:{}:{}{}", bind.source, bind.target, bind.readonly ? "ro" : "rw", bind.relabel ? ",z" : ""));
    }
  }
}

void add_limits(Json& host, const Launch& launch) {
  if (launch.memory_limit.value > 0)
    host["MemorySwap"] = host["Memory"] = std::max(launch.memory_limit.value, kLeastMemory);
  if (launch.cpu_limit.value > 0) {
    host["CpuPeriod"] = kCpuPeriod;
    host["CpuQuota"] = std::max(launch.cpu_limit.value * (kCpuPeriod / 1000), kLeastContainerQuota);
  }
}

void add_ports(Json& body, Json& host, const std::vector<Port>& published) {
  for (const Port& port : published) {
    for (const PortProtocol protocol : {PortProtocol::Tcp, PortProtocol::Udp}) {
      if (port.protocol != protocol && port.protocol != PortProtocol::Both) continue;
      const std::string key = fmt::format("{}/{}", port.port, name_of(protocol));
      body["ExposedPorts"][key] = Json::object();
      host["PortBindings"][key].push_back(
          {{"HostIp", port.address}, {"HostPort", port.host == 0 ? "" : std::to_string(port.host)}});
    }
  }
}

/// Sets a member unless its value is empty or false, so that the engine's default holds.
template <class T>
void set_if_given(Json& object, const char* key, const T& value) {
  if (value != T()) object[key] = value;
}

void add_network(Json& body, Json& host, const NetworkSettings& network, const std::string& default_mode) {
  set_if_given(host, "NetworkMode", network.mode.empty() || network.mode == kOwnNetwork ? default_mode : network.mode);
  set_if_given(body, "Hostname", network.hostname);
  set_if_given(body, "MacAddress", network.mac_address);
  set_if_given(host, "Dns", network.dns);
  set_if_given(host, "DnsSearch", network.dns_search);
  set_if_given(host, "DnsOptions", network.dns_options);
  for (const auto& [name, address] : network.extra_hosts)
    host["ExtraHosts"].push_back(fmt::format("{}:{}", name, address));
}

void add_settings(Json& body, Json& host, const ContainerSettings& settings) {
  set_if_given(body, "WorkingDir", settings.work_dir);
  for (const auto& [name, value] : settings.labels) body["Labels"].emplace(name, value);
  set_if_given(host, "Privileged", settings.privileged);
  set_if_given(host, "CapAdd", settings.cap_add);
  set_if_given(host, "CapDrop", settings.cap_drop);
  set_if_given(host, "SecurityOpt", settings.security_opt);
  set_if_given(host, "Tmpfs", settings.tmpfs);
  set_if_given(host, "Sysctls", settings.sysctls);
  set_if_given(host, "ShmSize", settings.shm_size.value);
  set_if_given(host, "ReadonlyRootfs", settings.read_only);
  set_if_given(host, "Init", settings.init);
  for (const Device& device : settings.devices) {
    host["Devices"].push_back(
        {{"PathOnHost", device.host}, {"PathInContainer", device.container}, {"CgroupPermissions", device.access}});
  }
  for (const auto& [name, limit] : settings.ulimits)
    host["Ulimits"].push_back({{"Name", name}, {"Soft", limit.soft}, {"Hard", limit.hard}});
}

Phase phase_of(const std::string& status) {
  if (status == "created" || status == "configured" || status == "initialized") return Phase::Created;
  const bool ended = status == "exited" || status == "stopped" || status == "dead" || status == "removing";
  return ended ? Phase::Ended : Phase::Running;
}

std::string name_in(const Json& json) {
  const std::string name = text(json);
  return name.starts_with('/') ? name.substr(1) : name;
}

/// The number in a key such as `80/tcp`; or 0 for another protocol.
int tcp_port_in(std::string_view key) {
  const std::string_view digits = key.ends_with("/tcp") ? key.substr(0, key.find('/')) : key;
  const std::int64_t port = to_integer(digits).value_or(0);
  return std::in_range<std::uint16_t>(port) ? static_cast<int>(port) : 0;
}

std::map<int, int> host_ports_in(const Json& settings) {
  std::map<int, int> ports;
  for (const auto& [key, bindings] : at(settings, {"Ports"}).items()) {
    if (tcp_port_in(key) != 0 && bindings.is_array() && !bindings.empty())
      ports[tcp_port_in(key)] = tcp_port_in(text(at(bindings.front(), {"HostPort"})));
  }
  return ports;
}

Ipv4 address_in(const Json& settings) {
  for (const Json& network : at(settings, {"Networks"})) {
    if (const auto address = parse_ipv4(text(at(network, {"IPAddress"})))) return *address;
  }
  return 0;
}

}  // namespace

net::Request create(const std::string& name, const std::string& owner, const Launch& launch,
                    const EngineOptions& options) {
  const ContainerLaunch& container = *launch.container;
  Json body{{"Image", container.image}, {"Labels", {{kOwnerLabel, owner}, {kPodLabel, container.pod}}}};
  Json host{{"RestartPolicy", {{"Name", "no"}}},
            {"LogConfig", {{"Type", "json-file"}, {"Config", {{"max-size", "8m"}, {"max-file", "2"}}}}}};
  // For an engine that stops it of its own accord, as the machine shuts down.
  body["StopTimeout"] = std::chrono::ceil<std::chrono::seconds>(launch.stop_grace).count();
  if (!launch.stop_signal.empty()) body["StopSignal"] = launch.stop_signal;
  if (!launch.command.empty()) body["Entrypoint"] = launch.command;
  if (!container.args.empty()) body["Cmd"] = container.args;
  if (!launch.user.empty()) body["User"] = launch.user;
  for (const auto& [variable, value] : launch.env) body["Env"].push_back(fmt::format("{}={}", variable, value));
  if (container.holds_network) body["Healthcheck"]["Test"] = Json::array({"NONE"});
  add_ports(body, host, container.published);
  add_network(body, host, container.network, options.network);
  add_settings(body, host, container.settings);
  if (!options.cgroup_parent.empty()) host["CgroupParent"] = options.cgroup_parent;
  if (!container.gpus.empty())
    host["DeviceRequests"].push_back(
        {{"DeviceIDs", container.gpus}, {"Capabilities", Json::array({Json::array({"gpu"})})}});
  add_binds(host, container.binds);
  add_limits(host, launch);
  body["HostConfig"] = std::move(host);
  net::Request request = post({"containers", "create"}, body);
  request.query["name"] = name;
  return request;
}

net::Request list(const std::string& owner) {
  return {.path = {"containers", "json"}, .query = {{"all", "true"}, {"filters", dump(filter_for(owner))}}};
}

net::Request events(const std::string& owner, Time since) {
  Json filter = filter_for(owner);
  filter["type"] = Json::array({"container"});
  return {.path = {"events"},
          .query = {{"filters", dump(filter)}, {"since", std::to_string(since.time_since_epoch() / 1s)}}};
}

net::Request remove(const std::string& container) {
  return {.method = "DELETE", .path = {"containers", container}, .query = {{"force", "true"}, {"v", "true"}}};
}

net::Request create_exec(const std::string& container, const std::vector<std::string>& command,
                         const std::string& variable) {
  return post({"containers", container, "exec"},
              {{"Cmd", command}, {"Env", Json::array({variable})}, {"AttachStdout", true}});
}

net::Request create_attached_exec(const std::string& container, const std::vector<std::string>& command,
                                  const std::vector<std::string>& variables, bool tty) {
  return post({"containers", container, "exec"}, {{"Cmd", command},
                                                  {"Env", variables},
                                                  {"Tty", tty},
                                                  {"AttachStdin", true},
                                                  {"AttachStdout", true},
                                                  {"AttachStderr", true}});
}

net::Request start_exec(const std::string& exec) { return post({"exec", exec, "start"}, {{"Detach", false}}); }

std::optional<Container> container_in(std::string_view body) {
  const Json json = parse_or_discard(body);
  const Json& state = at(json, {"State"});
  if (!state.is_object()) return std::nullopt;
  return Container{.id = text(at(json, {"Id"})),
                   .name = name_in(at(json, {"Name"})),
                   .owner = text(at(json, {"Config", "Labels", kOwnerLabel})),
                   .phase = phase_of(text(at(state, {"Status"}))),
                   .pid = static_cast<int>(number(at(state, {"Pid"}))),
                   .exit_code = static_cast<int>(number(at(state, {"ExitCode"}))),
                   .out_of_memory = at(state, {"OOMKilled"}) == true,
                   .started_at = time_in(text(at(state, {"StartedAt"}))),
                   .finished_at = time_in(text(at(state, {"FinishedAt"}))),
                   .stop_signal = text(at(json, {"Config", "StopSignal"})),
                   .address = address_in(at(json, {"NetworkSettings"})),
                   .ports = host_ports_in(at(json, {"NetworkSettings"})),
                   .hosts_file = text(at(json, {"HostsPath"}))};
}

std::optional<std::vector<Container>> containers_in(std::string_view body) {
  const Json json = parse_or_discard(body);
  if (!json.is_array()) return std::nullopt;
  std::vector<Container> containers;
  for (const Json& item : json) {
    Container& container = containers.emplace_back(Container{.id = text(at(item, {"Id"})),
                                                             .owner = text(at(item, {"Labels", kOwnerLabel})),
                                                             .phase = phase_of(text(at(item, {"State"})))});
    for (const Json& name : at(item, {"Names"})) {
      // Docker lists the aliases of links too, as /other/alias.
      if (name_in(name).find('/') == std::string::npos) container.name = name_in(name);
    }
  }
  return containers;
}

std::optional<Stats> stats_in(std::string_view body) {
  const Json json = parse_or_discard(body);
  const std::chrono::nanoseconds cpu_time(number(at(json, {"cpu_stats", "cpu_usage", "total_usage"})));
  if (cpu_time <= 0ns) return std::nullopt;
  const Json& parts = at(json, {"memory_stats", "stats"});
  // The names of cgroups v1 and v2. Shared memory is counted as cache, and cannot be dropped.
  const std::int64_t cache = parts.contains("total_cache")
                                 ? number(at(parts, {"total_cache"})) - number(at(parts, {"total_shmem"}))
                                 : number(at(parts, {"file"})) - number(at(parts, {"shmem"}));
  Stats stats{{std::chrono::floor<Duration>(cpu_time),
               {std::max<std::int64_t>(0, number(at(json, {"memory_stats", "usage"})) - cache)}},
              parts.empty()};
  for (const Json& network : at(json, {"networks"}))
    stats.consumption.traffic.value += number(at(network, {"rx_bytes"})) + number(at(network, {"tx_bytes"}));
  return stats;
}

std::string id_in(std::string_view body) { return text(at(parse_or_discard(body), {"Id"})); }

std::set<std::string> ids_in(std::string_view body) {
  std::set<std::string> ids;
  for (const Json& item : parse_or_discard(body)) ids.insert(text(at(item, {"Id"})));
  return ids;
}

std::optional<Time> creation_in(std::string_view body) {
  return time_in(text(at(parse_or_discard(body), {"Created"})));
}

std::string root_directory_in(std::string_view body) { return text(at(parse_or_discard(body), {"DockerRootDir"})); }

bool has_live_restore(std::string_view body) { return at(parse_or_discard(body), {"LiveRestoreEnabled"}) == true; }

std::vector<int> exposed_ports_in(std::string_view body) {
  constexpr std::size_t kMost = 64;
  const Json json = parse_or_discard(body);
  std::vector<int> ports;
  for (const auto& [key, nothing] : at(json, {"Config", "ExposedPorts"}).items()) {
    if (tcp_port_in(key) != 0 && ports.size() < kMost) ports.push_back(tcp_port_in(key));
  }
  return ports;
}

bool has_tags(std::string_view body) { return !at(parse_or_discard(body), {"RepoTags"}).empty(); }

std::optional<int> exec_status_in(std::string_view body) {
  const Json json = parse_or_discard(body);
  if (at(json, {"Running"}) == true || !at(json, {"ExitCode"}).is_number_integer()) return std::nullopt;
  return static_cast<int>(number(at(json, {"ExitCode"})));
}

int exec_pid_in(std::string_view body) { return static_cast<int>(number(at(parse_or_discard(body), {"Pid"}))); }

std::string subject_of_event(std::string_view line) {
  static constexpr auto kActions = names("create", "start", "die", "died", "destroy", "remove");
  const Json json = parse_or_discard(line);
  if (std::ranges::count(kActions, text(at(json, {"Action"}))) == 0) return "";
  return name_in(at(json, {"Actor", "Attributes", "name"}));
}

PullStep pull_step_in(std::string_view line) {
  const Json json = parse_or_discard(line);
  const std::string status = text(at(json, {"status"}));
  const std::string detail = text(at(json, {"errorDetail", "message"}));
  const bool complete = status == "Download complete";
  return {.error = shown(detail.empty() ? text(at(json, {"error"})) : detail),
          .layer = complete || status == "Downloading" ? text(at(json, {"id"})) : "",
          .received = {number(at(json, {"progressDetail", "current"}))},
          .size = {number(at(json, {"progressDetail", "total"}))},
          .complete = complete};
}

std::string message_in(const net::Response& response) {
  const std::string message = shown(text(at(parse_or_discard(response.body), {"message"})));
  return message.empty() ? fmt::format("the engine answered with status {}", response.status) : message;
}

std::string message_in(const net::Response& response, const std::string& written_program) {
  if (written_program.empty()) return message_in(response);
  std::string_view cause = phrase_in(response.body, kDiskFaults);
  if (cause.empty()) cause = phrase_in(response.body, kProgramFaults);
  if (cause.empty()) cause = "the engine's message is withheld, since it may hold a secret";
  return fmt::format("{}: {}", quote(written_program), cause);
}

bool blames_the_disk(std::string_view message) { return !phrase_in(message, kDiskFaults).empty(); }

std::optional<Time> time_in(std::string_view text) {
  const std::string whole(text);
  std::tm parts{};
  const char* rest = strptime(whole.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr || parts.tm_year < 70) return std::nullopt;
  const std::string_view fraction(rest, std::string_view(rest).find_last_of("Z+-") + 1);
  if (fraction.empty()) return std::nullopt;
  std::tm zone{};
  if (strptime(&fraction.back(), "%z", &zone) == nullptr) return std::nullopt;
  const std::chrono::duration<double> extra(
      to_number(fmt::format("0{}", fraction.substr(0, fraction.size() - 1))).value_or(0));
  return Time(std::chrono::seconds(timegm(&parts) - zone.tm_gmtoff)) +
         std::min(std::chrono::floor<Duration>(extra), 999ms);
}

std::vector<std::string> Lines::feed(std::string_view piece) {
  rest_ += piece;
  const std::size_t whole = rest_.rfind('\n') + 1;
  std::vector<std::string> lines = split(std::string_view(rest_).substr(0, whole), '\n');
  rest_.erase(0, whole);
  return lines;
}

}  // namespace berth::agent::api
