// A job's `periodic` and `parameterized` blocks.

#include "calendar/cron.h"
#include "formats/keys/parse_names.h"
#include "formats/nomad/group.h"
#include "formats/nomad/task_paths.h"

namespace berth::nomad {
namespace {

void add_schedule(Group& group, const Stanza& periodic) {
  if (periodic["enabled"] && !periodic.flag("enabled")) {
    group.deployment["parameters"] = Datum::Map{{"required", Datum::List{}}};
    return;
  }
  std::vector<std::string> expressions = periodic.texts("crons");
  if (!periodic.text("cron").empty()) expressions.push_back(periodic.text("cron"));
  if (expressions.empty()) return periodic.unsupported("", "needs cron or crons");
  const std::string zone = periodic.text("time_zone") == "UTC" ? "" : periodic.text("time_zone");
  for (const std::string& expression : expressions) {
    if (const auto cron = Cron::parse(expression, zone); !cron) return periodic.unsupported("", cron.error().message);
  }
  group.deployment["schedule"] = Datum(Datum::List(expressions.begin(), expressions.end())).at(periodic.offset());
  if (!zone.empty()) group.deployment["time_zone"] = zone;
  group.deployment["overlap"] = periodic.flag("prohibit_overlap") ? "skip" : "allow";
}

/// Makes NOMAD_META_key a parameter, which the key's other spellings refer to. Returns its name and its default.
std::pair<std::string, Datum> take_as_parameter(Group& group, Datum::Map& env, const std::string& key) {
  const std::string name = "NOMAD_META_" + key;
  const Datum fallback = group.env.contains(name) ? group.env[name] : Datum("");
  for (const std::string& spelling : variables_of_meta(key)) {
    env[spelling] = fmt::format("${{{}}}", name);
    group.env.erase(spelling);  // Its value is not known until a run starts.
  }
  env.erase(name);
  return {name, fallback};
}

void add_parameters(Group& group, const Stanza& parameterized) {
  Datum::Map env = group.env;
  Datum::List required;
  Datum::Map optional;
  for (const std::string_view list : {"meta_required", "meta_optional"}) {
    for (const std::string& key : parameterized.texts(list)) {
      auto [name, fallback] = take_as_parameter(group, env, key);
      if (const auto valid = parse_variable_name(name); !valid) {
        parameterized.unsupported(list, valid.error().message);
      } else if (list == "meta_required") {
        required.emplace_back(name);
      } else {
        optional[name] = std::move(fallback);
      }
    }
  }
  Datum::Map parameters{{"required", std::move(required)}, {"optional", std::move(optional)}};
  group.deployment["env"] = std::move(env);
  if (!group.is_main_task()) {
    if (const Stanza payload = group.main.block("dispatch_payload"))
      payload.unsupported("", "only the main task is given the payload");
    return;
  }
  if (parameterized.text("payload") != "forbidden") {
    const Stanza payload = group.main.block("dispatch_payload");
    const auto place = task_path(group, "local/" + payload.text("file"));
    if (payload && place && place->volume != kTaskVolume) {
      parameters["payload"] = text_at(payload.offset(), place->path);
      if (!place->volume.empty()) parameters["payload_volume"] = place->volume;
      parameters["payload_required"] = Datum::boolean(parameterized.text("payload") == "required");
    } else if (payload) {
      payload.unsupported("file", "must be a fixed path within the task's local directory");
    } else if (!parameterized.text("payload").empty()) {
      parameterized.ignored("payload");  // The task would never see it.
    }
  }
  group.deployment["parameters"] = Datum(std::move(parameters)).at(parameterized.offset());
}

}  // namespace

void add_runs(Group& group) {
  const Stanza periodic = group.job.block("periodic");
  const Stanza parameterized = group.job.block("parameterized");
  if (!periodic && !parameterized) return;
  if (group.job.text("type") != "batch")
    return (periodic ? periodic : parameterized)
        .unsupported("", "Berth starts runs only of a job with type = \"batch\"");
  if (periodic && parameterized)
    return periodic.unsupported("", "a run cannot have a schedule of its own; keep this or parameterized");
  if (parameterized) return add_parameters(group, parameterized);
  if (group.is_main_task()) add_schedule(group, periodic);
}

}  // namespace berth::nomad
