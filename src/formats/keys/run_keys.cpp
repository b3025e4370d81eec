#include "formats/keys/run_keys.h"

#include "calendar/cron.h"
#include "formats/keys/name_syntax.h"
#include "model/file_place.h"
#include "model/limits.h"

namespace berth::keys {
namespace {

constexpr int kMostRunsKept = 1000;

Result<std::string> parse_cron(std::string_view text) {
  return Cron::parse(text, "").map([&](const Cron& /*valid*/) { return std::string(text); });
}

struct CronExpression : Parsed<parse_cron> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}}; }
};

struct TimeZone : Parsed<check_time_zone> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}}; }
};

const KeyTable<Parameters>& parameter_keys() {
  static const KeyTable<Parameters> kKeys(
      {.name = "parameters"},
      {
          key<ListOf<VariableName>, &Parameters::required>("required", "Variables that each run must be given."),
          key<Environment, &Parameters::optional>("optional",
                                                  "Variables that a run may be given, with their defaults."),
          key<Text, &Parameters::payload>("payload", "The file that a run's payload is written to."),
          key<Text, &Parameters::payload_volume>("payload_volume", "The volume that this file is in."),
          key<Flag, &Parameters::payload_required>("payload_required", "Whether each run must be given a payload."),
      });
  return kKeys;
}

/// An empty map would be left out, and the deployment would then be an ordinary batch.
Json write_parameters(const Spec& spec) {
  if (!spec.runs.parameters) return {};
  const Json map = parameter_keys().write(*spec.runs.parameters);
  return map.empty() ? Json{{"required", Json::array()}} : map;
}

void check_parameters(Reader& in, const Value& map, const Spec& spec) {
  const Parameters& parameters = *spec.runs.parameters;
  if (!spec.runs.schedule.empty() && (!parameters.required.empty() || parameters.payload_required))
    in.problem(map, "a scheduled run is given nothing, so nothing can be required");
  if (parameters.payload.empty()) {
    if (parameters.payload_required || !parameters.payload_volume.empty())
      in.problem(map, "needs payload, the file to write it to");
  } else if (const auto place = place_in_pod(spec.pod, parameters.payload, parameters.payload_volume); !place) {
    in.problem(map["payload"], place.error().message);
  }
}

void check_runs(Reader& in, const Value& deployment, Spec& spec) {
  if (spec.runs.parameters) check_parameters(in, deployment["parameters"], spec);
  if (!deployment["schedule"]) {
    if (!spec.runs.time_zone.empty()) in.problem(deployment["time_zone"], "needs a schedule");
    if (spec.runs.overlap != RunPolicy().overlap) in.problem(deployment["overlap"], "needs a schedule");
  }
  if (deployment["keep_runs"] && !spec.starts_runs())
    in.problem(deployment["keep_runs"], "needs a schedule or parameters");
  if (spec.starts_runs() && spec.pod.binds())
    in.problem(deployment["volumes"],
               "each run would get a new, empty volume; use scratch: true, or a path of the host");
}

}  // namespace

KeyTable<Spec>::Rows run_keys() {
  return {
      key<ListOf<CronExpression, limits::kRulesOfAKind>, &Spec::runs, &RunPolicy::schedule>(
          "schedule", "Starts a run whenever this cron expression, or any of several, matches.")
          .examples(R"(["0 3 * * *"])"),
      key<TimeZone, &Spec::runs, &RunPolicy::time_zone>("time_zone", "Of the schedule. UTC by default.")
          .examples(R"(["UTC"])"),
      key<Choice<Overlap>, &Spec::runs, &RunPolicy::overlap>(
          "overlap", "What a scheduled run does while an earlier one has not finished."),
      key<Optional<Whole<1, kMostRunsKept>>, &Spec::runs, &RunPolicy::keep>(
          "keep_runs", "How many finished runs are kept. 10 by default."),
      key<Optional<Nested<parameter_keys>>, &Spec::runs, &RunPolicy::parameters>(
          "parameters", "What `berth run` may be given. With this and no schedule, it runs only then.")
          .examples(
              R"([{"required": ["ID"], "optional": {"MODE": "fast"}, "payload": "input", "payload_volume": "data", "payload_required": true}])")
          .written_by(write_parameters)
          .then(check_runs),
  };
}

}  // namespace berth::keys
