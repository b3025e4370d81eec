#include "formats/keys/pod_keys.h"

#include <algorithm>

#include "formats/keys/check_keys.h"
#include "formats/keys/file_keys.h"
#include "formats/keys/name_syntax.h"
#include "formats/keys/port_keys.h"
#include "formats/keys/resource_keys.h"
#include "formats/keys/syntax.h"
#include "formats/keys/volume_keys.h"
#include "model/file_names.h"
#include "model/signals.h"
#include "model/text.h"

namespace berth::keys {
namespace {

constexpr int kMostRetries = 1'000'000;

struct Image : Parsed<parse_image_with_references> {
  static Json schema(Definitions& /*definitions*/) {
    return {{"type", "string"}, {"pattern", R"(^([A-Za-z0-9._/:@-]|\$\{[A-Za-z0-9_.-]+\})+$)"}};
  }
};

void read_secrets(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  ListOf<VariableName>::read(in, list, spec.pod.secrets, [&](const Value& item, const std::string& name) {
    if (spec.pod.env.contains(name)) in.problem(item, fmt::format("{} is set under env too", quote(name)));
  });
}

void read_directories(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  if (!spec.pod.image.empty()) return in.problem(list, "is for processes; give a container a scratch volume");
  ListOf<Directory>::read(in, list, spec.pod.directories);
}

struct Restart : Choice<RestartPolicy> {
  static Json schema(Definitions& definitions) {
    Json choices = Choice::schema(definitions);
    choices["enum"].push_back("onfailure");
    return choices;
  }
};

void check_restart(Reader& in, const Value& deployment, Spec& spec) {
  if (spec.kind == Kind::Batch && spec.pod.restart == RestartPolicy::Always)
    in.problem(deployment["restart"], "a batch deployment runs to completion; use on_failure or never");
}

/// Only a batch uses `retries`. Elsewhere it is checked and dropped, so that changing it makes no new version.
void read_retries(Reader& in, const Value& /*deployment*/, const Value& value, Spec& spec) {
  int retries = 0;
  if (Whole<0, kMostRetries>::read(in, value, retries) && spec.kind == Kind::Batch) spec.pod.retries = retries;
}

Result<std::string> parse_signal(std::string_view text) {
  if (!signal_named(text)) return invalid("{} is not a signal; write it like SIGINT", quote(text));
  return std::string(text);
}

struct Signal : Parsed<parse_signal> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}, {"pattern", "^SIG[A-Z0-9]+$"}}; }
};

/// SIGTERM is a process's default, so naming it makes no new version. For a container it overrides the image's.
void drop_default_signal(Reader& /*in*/, const Value& /*deployment*/, Spec& spec) {
  if (spec.pod.driver() == Driver::Process && spec.pod.stop_signal == "SIGTERM") spec.pod.stop_signal.clear();
}

void check_pull(Reader& in, const Value& deployment, Spec& spec) {
  if (spec.pod.pull != PullPolicy::Missing && !deployment["image"] && spec.pod.image.empty())
    in.problem(deployment["pull"], "is for containers, and there is no image");
}

void check_references_in_image(Reader& in, const Value& deployment, Spec& spec) {
  if (!spec.pod.expand && deployment["image"] && spec.pod.image.find('$') != std::string::npos)
    in.problem(deployment["image"], "holds a reference, which is filled in only with expand: true");
}

void check_limits(Reader& in, const Value& deployment, Spec& spec) {
  const auto check = [&](std::string_view name, const auto& limit, const auto& request) {
    if (limit && limit->value > 0 && *limit < request)
      in.problem(deployment["limits"][name], "is below what resources asks for");
  };
  check("cpu", spec.pod.limits.cpu, spec.pod.resources.cpu);
  check("memory", spec.pod.limits.memory, spec.pod.resources.memory);
}

struct StopDelay : Optional<TimeSpan> {
  static Json write(const std::optional<Duration>& delay) { return TimeSpan::write(delay.value_or(kStopDelay)); }
};

template <class Syntax, auto Member>
Key<Spec> pod_key(std::string_view name, std::string_view description) {
  return key<Syntax, &Spec::pod, Member>(name, description);
}

}  // namespace

KeyTable<Spec>::Rows pod_keys() {
  return {
      pod_key<Image, &PodTemplate::image>("image",
                                          "Makes the pod a container. Without it, command runs as a plain process.")
          .examples(R"(["nginx:1.27"])"),
      pod_key<Choice<PullPolicy>, &PodTemplate::pull>(
          "pull", "When the image is fetched: if the node lacks it, at each start, or never.")
          .then(check_pull),
      pod_key<Command, &PodTemplate::command>(
          "command", "A list runs as it is. A string runs under /bin/sh -c. A server needs this or an image."),
      pod_key<ListOf<Text>, &PodTemplate::args>("args", "Words that follow command, or the entrypoint of the image."),
      pod_key<Environment, &PodTemplate::env>("env", "Environment variables.").examples(R"([{"MODE": "production"}])"),
      pod_key<Flag, &PodTemplate::expand>("expand", "Fills in references such as ${PORT} and ${meta.rack}.")
          .then(check_references_in_image),
      pod_key<ListOf<Directory>, &PodTemplate::directories>("directories",
                                                            "Made in the working directory of a process, in order.")
          .examples(R"([["cache", "cache/images"]])")
          .read_by(read_directories)
          .read_after("stop_signal"),
      pod_key<ListOf<VariableName>, &PodTemplate::secrets>("secrets",
                                                           "Variables whose values come from `berth secret set`.")
          .examples(R"([["DATABASE_URL"]])")
          .read_by(read_secrets)
          .read_after("env"),
      pod_key<Name, &PodTemplate::user>("user", "The user that the pod runs as.").examples(R"(["nobody"])"),
      pod_key<ListOf<PortMapping>, &PodTemplate::ports>("ports",
                                                        "80 gets a free host port; \"8443:443\" fixes host port 8443; "
                                                        "\"10.0.0.5:8443:443\" also a container's address.")
          .examples(
              R"([[80, "8443:443"], ["127.0.0.1::80", "53/udp"], [{"port": 80, "protocol": "both", "publish": "same_number"}, {"port": 81, "to": 80}]])")
          .read_by(read_ports),
      pod_key<Flag, &PodTemplate::leaves_port_variable>("leave_port_variable", "Does not set PORT."),
      pod_key<Flag, &PodTemplate::image_ports>("image_ports", "Also publishes the TCP ports that the image exposes.")
          .then([](Reader& in, const Value& deployment, Spec& spec) {
            if (spec.pod.image_ports && !deployment["image"])
              in.problem(deployment["image_ports"], "is for containers, and there is no image");
          }),
      pod_key<ListOf<Nested<mount_keys>>, &PodTemplate::volumes>(
          "volumes", "Named volumes, which Berth keeps, and paths of the host.")
          .examples(
              R"([[{"name": "data", "mount": "/data"}], [{"name": "data", "mount": "/etc/app", "subpath": "conf", "scratch": true, "directories": ["conf"]}],
              [{"host_volume": "certs", "link": "certs"}], [{"path": "/srv", "mount": "/srv", "create": true}], [{"name": "data", "of": "db", "replica": 1, "mount": "/db"}]])")
          .read_by(read_volumes),
      pod_key<ListOf<Nested<file_keys>>, &PodTemplate::files>("files",
                                                              "Written into the pod before its program starts.")
          .examples(R"([[{"path": "app.conf", "content": "a = 1", "mode": "0600", "env": true}],
          [{"path": "peers", "volume": "data", "template": "[[ env \"PORT\" ]]", "on_change": "SIGHUP", "left_delimiter": "[[", "right_delimiter": "]]"}],
          [{"path": "app.conf", "source": "app.tpl", "source_volume": "data"}]])")
          .read_by(read_files),
      pod_key<ListOf<Nested<artifact_keys>>, &PodTemplate::artifacts>(
          "artifacts", "Fetched into the pod before its files are written.")
          .examples(
              R"([[{"source": "https://example.com/app.tgz", "path": "bin/app", "volume": "data", "unpack": false, "as_file": true,
           "checksum": "md5:0123456789abcdef0123456789abcdef", "headers": {"Accept": "*/*"}}],
           [{"source": "git::https://example.com/site.git", "ref": "v1"}]])")
          .read_by(read_artifacts),
      pod_key<RequestMap, &PodTemplate::resources>("resources",
                                                   "What each pod reserves. cpu and memory are limits too.")
          .written_by([](const Spec& spec) { return ResourceMap::write(spec.pod.own_resources()); }),
      pod_key<Nested<limit_keys>, &PodTemplate::limits>("limits", "What it may use, in place of what it reserves.")
          .then(check_limits),
      pod_key<Optional<PositiveTimeSpan>, &PodTemplate::time_limit>(
          "time_limit", "A run that lasts longer is stopped, and fails for good."),
      pod_key<Flag, &PodTemplate::sticky>(
          "sticky", "An update stays on the node if it can, and keeps the working directory and scratch volumes."),
      pod_key<Flag, &PodTemplate::own_mounts>("own_mounts",
                                              "Has a process see its volumes at their mounts. It needs root."),
      pod_key<Name, &PodTemplate::exclusive>("exclusive", "No two pods with the same word here share a node."),
      pod_key<Restart, &PodTemplate::restart>(
          "restart", "When a pod that has exited runs again. on_failure by default for a batch.")
          .then(check_restart),
      pod_key<Whole<0, kMostRetries>, &PodTemplate::retries>("retries", "How often a failed batch pod is run again.")
          .read_by(read_retries),
      pod_key<TimeSpan, &PodTemplate::stop_grace>("stop_grace", "How long a pod has to stop before it is killed."),
      pod_key<Signal, &PodTemplate::stop_signal>(
          "stop_signal", "What asks a pod to stop. By default the image's STOPSIGNAL, or SIGTERM.")
          .examples(R"(["SIGINT", "SIGQUIT", "SIGHUP"])")
          .then(drop_default_signal),
      pod_key<StopDelay, &PodTemplate::stop_delay>(
          "stop_delay", "How long a healthy pod with ports runs on after it has left the list of services."),
      healthcheck_key(),
  };
}

}  // namespace berth::keys
