#include "formats/spec/read_template.h"

#include <algorithm>
#include <set>

#include "model/signals.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kLongestDnsName = 63;
constexpr int kHighestPort = 65535;
constexpr int kMostRetries = 1'000'000;

bool is_lower_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

void read_command(Reader& in, const Value& value, std::vector<std::string>& command) {
  if (value.is_scalar()) command = {"/bin/sh", "-c"};
  in.read(value, command);
  if (value && (command.empty() || command.front().empty() || (value.is_scalar() && trim(value.text).empty()))) {
    in.problem(value, "cannot be empty");
  }
}

void read_env(Reader& in, const Value& deployment, PodTemplate& pod) {
  for (const Value& variable : in.members(deployment["env"])) {
    if (variable.key.empty() || variable.key.find_first_of(std::string_view("=\0", 2)) != std::string_view::npos) {
      in.problem(variable, "is not a variable's name");
    }
    std::string& text = pod.env[std::string(variable.key)] = variable.text;  // `X: null` is the word, as typed.
    in.read(variable, text);
  }
  for (const Value& secret : in.items(deployment["secrets"])) {
    if (in.parse(secret, pod.secrets.emplace_back(), parse_variable_name) && pod.env.contains(pod.secrets.back())) {
      in.problem(secret, fmt::format("{} is set under env too", quote(secret.text)));
    }
  }
}

Result<Port> parse_port(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto inner = parse_whole(text.substr(colon + 1), 1, kHighestPort);
  const auto host = colon == std::string_view::npos ? 0 : parse_whole(text.substr(0, colon), 1, kHighestPort);
  if (!inner || !host)
    return invalid("{} is not a port from 1 to 65535; write 80, or \"8443:443\" to fix the host's", quote(text));
  return Port{*inner, *host};
}

void read_ports(Reader& in, const Value& list, PodTemplate& pod) {
  std::set<int> inner;
  std::set<int> outer;
  for (const Value& item : in.items(list)) {
    Port port;
    if (!in.parse(item, port, parse_port)) continue;
    if (!inner.insert(port.port).second) in.problem(item, fmt::format("port {} is listed twice", port.port));
    if (port.host != 0 && !outer.insert(port.host).second)
      in.problem(item, fmt::format("host port {} is listed twice", port.host));
    pod.ports.push_back(port);
  }
}

Result<std::string> parse_absolute_path(std::string_view text) {
  if (!text.starts_with('/') || printable(text) != text) return invalid("{} is not an absolute path", quote(text));
  return std::string(text);
}

Result<std::string> parse_volume_name(std::string_view text) {
  std::string hyphenated(text);
  std::ranges::replace(hyphenated, '_', '-');
  return parse_dns_name(hyphenated) ? Result<std::string>(text) : parse_dns_name(text);
}

void read_volumes(Reader& in, const Value& list, PodTemplate& pod) {
  std::set<std::string> taken;
  for (const Value& item : in.items(list)) {
    if (!in.map(item, {"name", "path", "mount", "readonly", "scratch"})) continue;
    Mount& volume = pod.volumes.emplace_back();
    in.parse(item["name"], volume.name, parse_volume_name);
    in.parse(item["path"], volume.path, parse_absolute_path);
    in.parse(pod.image.empty() ? item["mount"] : in.required(item, "mount"), volume.mount, parse_absolute_path);
    in.read(item["readonly"], volume.readonly);
    in.read(item["scratch"], volume.scratch);
    if (static_cast<bool>(item["name"]) == static_cast<bool>(item["path"])) {
      in.problem(item, "needs either a name, for a volume that Berth keeps, or a path of the host");
    } else if (volume.scratch && item["path"]) {
      in.problem(item["scratch"], "is for named volumes");
    }
    std::string variable = volume.name;  // Two that differ only so would share $VOLUME_NAME.
    std::ranges::replace(variable, '_', '-');
    for (const std::string& unique : {variable, volume.mount}) {
      if (!unique.empty() && !taken.insert(unique).second)
        in.problem(item, fmt::format("{} is used twice", quote(unique)));
    }
  }
}

void read_directories(Reader& in, const Value& list, PodTemplate& pod) {
  if (list && !pod.image.empty()) return in.problem(list, "is for processes; give a container a scratch volume");
  for (const Value& item : in.items(list)) {
    in.parse(item, pod.directories.emplace_back(), [](std::string_view text) -> Result<std::string> {
      if (!text.starts_with('/') && text.find("..") == std::string_view::npos) return check_name(text);
      return invalid("{} is not within the working directory; write it like cache or cache/images", quote(text));
    });
  }
}

Result<std::string> parse_signal(std::string_view text) {
  if (!signal_named(text)) return invalid("{} is not a signal; write it like SIGINT", quote(text));
  return std::string(text == "SIGTERM" ? "" : text);
}

void read_positive(Reader& in, const Value& value, Duration& span) {
  if (in.read(value, span) && span <= Duration{}) in.problem(value, "must be above 0");
}

void read_healthcheck(Reader& in, const Value& deployment, PodTemplate& pod) {
  const Value& value = deployment["healthcheck"];
  if (!in.map(value, {"path", "tcp", "command", "interval", "timeout", "retries", "start_period"})) return;
  HealthCheck& check = pod.healthcheck.emplace();
  in.parse(value["path"], check.path, [](std::string_view text) -> Result<std::string> {
    if (text.starts_with('/') && std::ranges::all_of(text, [](char c) { return c > ' ' && c < 0x7f; }))
      return std::string(text);
    return invalid("{} is not the path of a URL; write it like /health", quote(text));
  });
  in.read(value["tcp"], check.tcp);
  read_command(in, value["command"], check.command);
  read_positive(in, value["interval"], check.interval);
  read_positive(in, value["timeout"], check.timeout);
  in.read(value["retries"], check.retries, 1, kMostRetries);
  in.read(value["start_period"], check.start_period);
  if ((value["path"] ? 1 : 0) + (check.tcp ? 1 : 0) + (value["command"] ? 1 : 0) != 1) {
    in.problem(value, "needs exactly one of path, tcp: true and command");
  } else if (!value["command"] && pod.ports.empty()) {
    // Helyos, whose specs have their name under `deployment`, passes over such a check.
    if (!deployment["deployment"]) in.problem(value, "checks the pod's first port, and there are no ports");
    pod.healthcheck.reset();
  }
}

}  // namespace

void read_template(Reader& in, const Value& deployment, Kind kind, PodTemplate& pod) {
  in.parse(deployment["image"], pod.image, parse_image);
  read_command(in, deployment["command"], pod.command);
  in.read(deployment["args"], pod.args);
  read_env(in, deployment, pod);
  in.read(deployment["expand"], pod.expand);
  in.read_name(deployment["user"], pod.user);
  read_ports(in, deployment["ports"], pod);
  read_volumes(in, deployment["volumes"], pod);
  in.read(deployment["resources"], pod.resources);
  if (kind == Kind::Batch) pod.restart = RestartPolicy::OnFailure;
  if (in.choose(deployment["restart"], pod.restart) && kind == Kind::Batch && pod.restart == RestartPolicy::Always) {
    in.problem(deployment["restart"], "a batch deployment runs to completion; use on_failure or never");
  }
  if (in.read(deployment["retries"], pod.retries, 0, kMostRetries) && kind != Kind::Batch)
    pod.retries = PodTemplate().retries;
  in.read(deployment["stop_grace"], pod.stop_grace);
  in.parse(deployment["stop_signal"], pod.stop_signal, parse_signal);
  read_directories(in, deployment["directories"], pod);
  in.parse(deployment["stop_delay"], pod.stop_delay, parse_duration);
  read_healthcheck(in, deployment, pod);
}

Result<std::string> parse_image(std::string_view text) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._-/:@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, allowed) && text.find("..") == std::string_view::npos)
    return std::string(text);
  return invalid("{} is not the name of an image; write it like nginx:1.27", quote(text));
}

Result<std::string> parse_dns_name(std::string_view text) {
  if (text.size() > kLongestDnsName) return invalid("{} is longer than the limit of 63 characters", quote(text));
  const bool safe = !text.empty() && is_lower_or_digit(text.front()) && is_lower_or_digit(text.back()) &&
                    std::ranges::all_of(text, [](char c) { return is_lower_or_digit(c) || c == '-'; });
  if (safe) return std::string(text);
  return invalid("{} is not DNS-safe; use lower-case letters, digits and hyphens between them", quote(text));
}

Result<std::string> parse_variable_name(std::string_view text) {
  const auto allowed = [](char c) { return is_lower_or_digit(c) || (c >= 'A' && c <= 'Z') || c == '_' || c == '-'; };
  if (!text.empty() && text.front() > '9' && std::ranges::all_of(text, allowed)) return check_name(text);
  return invalid("{} is not a variable's name; use letters, digits and underscores, as in DATABASE_URL", quote(text));
}

}  // namespace berth
