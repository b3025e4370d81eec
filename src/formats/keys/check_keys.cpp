#include "formats/keys/check_keys.h"

#include "formats/keys/name_syntax.h"

namespace berth::keys {
namespace {

struct UrlPath : Parsed<parse_url_path> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}, {"pattern", "^/[!-~]*$"}}; }
};

Result<std::string> parse_method(std::string_view text) {
  constexpr auto kMethods = names("GET", "HEAD", "POST", "PUT", "OPTIONS");
  return Reader::choice(text, kMethods).map([&](std::size_t i) { return std::string(i == 0 ? "" : kMethods[i]); });
}

int probes_in(const HealthCheck& check) {
  return (check.path.empty() ? 0 : 1) + (check.tcp ? 1 : 0) + (check.command.empty() ? 0 : 1);
}

void check_probe(Reader& in, const Value& map, HealthCheck& check) {
  if ((map["path"] ? 1 : 0) + (check.tcp ? 1 : 0) + (map["command"] ? 1 : 0) != 1)
    return in.problem(map, "needs exactly one of path, tcp: true and command");
  for (const std::string_view key : {"https", "method", "headers"}) {
    if (map[key] && !map["path"]) in.problem(map[key], "is for a check with a path");
  }
  if (map["port"] && map["command"]) in.problem(map["port"], "is not for a command");
}

const KeyTable<HealthCheck>& healthcheck_keys() {
  static const KeyTable<HealthCheck> kKeys(
      {.name = "healthcheck", .check = check_probe, .one_of_json = R"([
         {"required": ["path"]},
         {"required": ["tcp"], "properties": {"tcp": {"const": true}}},
         {"required": ["command"]}
       ])"},
      {
          key<UrlPath, &HealthCheck::path>("path", "Asked for over HTTP.").examples(R"(["/health"])"),
          key<Flag, &HealthCheck::tcp>("tcp", "Connects to the port."),
          key<Command, &HealthCheck::command>("command", "Passes by exiting with 0."),
          key<Whole<1, 65535>, &HealthCheck::port>("port", "One of the pod's ports. By default the first.")
              .written_by([](const HealthCheck& check) { return check.port == 0 ? Json() : Json(check.port); }),
          key<Flag, &HealthCheck::https>("https", "Asks over TLS. The certificate is not verified."),
          key<Word<parse_method>, &HealthCheck::method>("method", "By default GET.").examples(R"(["HEAD"])"),
          key<HeaderMap, &HealthCheck::headers>("headers", "HTTP headers to send."),
          key<PositiveTimeSpan, &HealthCheck::interval>("interval", "Between checks."),
          key<PositiveTimeSpan, &HealthCheck::timeout>("timeout", "Of one check."),
          key<Whole<1, 1'000'000>, &HealthCheck::retries>("retries", "Failures in a row that count as a crash."),
          key<TimeSpan, &HealthCheck::start_period>("start_period", "How long a new pod has to pass."),
      });
  return kKeys;
}

using Checks = ListOf<Nested<healthcheck_keys>, kMostChecks>;

void read_checks(Reader& in, const Value& /*deployment*/, const Value& value, Spec& spec) {
  std::vector<HealthCheck> checks;
  Checks::read(in, value, checks, [&](const Value& item, const HealthCheck& check) {
    if (check.port != 0 && !spec.pod.ports.empty() && std::ranges::count(spec.pod.ports, check.port, &Port::port) == 0)
      in.problem(item["port"], "is not under ports");
  });
  if (checks.empty()) return;
  spec.pod.healthcheck = checks.front();
  spec.pod.more_checks.assign(checks.begin() + 1, checks.end());
}

Json write_checks(const Spec& spec) {
  if (!spec.pod.healthcheck) return {};
  Json first = healthcheck_keys().write(*spec.pod.healthcheck);
  if (spec.pod.more_checks.empty()) return first;
  Json all = Checks::write(spec.pod.more_checks);
  all.insert(all.begin(), std::move(first));
  return all;
}

void check_ports_of_checks(Reader& in, const Value& deployment, Spec& spec) {
  if (!lacks_port_to_check(spec.pod)) return;
  in.problem(deployment["healthcheck"], "checks the pod's first port, and there are no ports");
  spec.pod.healthcheck.reset();
}

}  // namespace

Key<Spec> healthcheck_key() {
  return key<Checks, &Spec::pod, &PodTemplate::more_checks>(
             "healthcheck", "Exactly one of path, tcp: true and command; or a list of checks that must all pass.")
      .examples(
          R"([{"path": "/health"}, [{"tcp": true}, {"path": "/ready", "port": 80, "https": true, "method": "HEAD", "headers": {"Host": "example.com"}}]])")
      .read_by(read_checks)
      .written_by(write_checks)
      .then(check_ports_of_checks);
}

bool lacks_port_to_check(const PodTemplate& pod) {
  const auto needs_port = [](const HealthCheck& check) { return probes_in(check) == 1 && check.command.empty(); };
  return pod.healthcheck && pod.ports.empty() &&
         (needs_port(*pod.healthcheck) || std::ranges::any_of(pod.more_checks, needs_port));
}

Result<std::string> parse_url_path(std::string_view text) {
  if (text.starts_with('/') && std::ranges::all_of(text, [](char c) { return c > ' ' && c < 0x7f; }))
    return std::string(text);
  return invalid("{} is not the path of a URL; write it like /health", quote(text));
}

}  // namespace berth::keys
