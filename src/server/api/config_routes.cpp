#include "control/requests/config_requests.h"
#include "formats/spec/read_config.h"
#include "formats/spec/write.h"
#include "model/text.h"
#include "os/routes.h"
#include "server/api/route.h"
#include "server/api/views.h"

namespace berth {
namespace {

void read_weight(Reader& in, const std::string& name, const Value& value, Settings& settings) {
  const std::string key = "scheduling.weights." + name;
  Config scratch;
  if (!value) return in.problem(value, "needs a number");
  in.parse(value, settings[key],
           [&](std::string_view text) { return set_value(scratch, key, text).map([&] { return std::string(text); }); });
}

Settings read_strategy(Reader& in, const Value& body) {
  Settings settings;
  if (Preset preset{}; in.parse(body["strategy"], preset, parse_preset))
    settings["scheduling.algorithm"] = name_of(preset);
  const Value& weights = body["weights"];
  if (weights["name"]) {
    in.map(weights, {"name", "value"});
    std::string name;
    if (in.read(weights["name"], name) && in.required(weights, "value"))
      read_weight(in, name, weights["value"], settings);
  } else {
    for (const Value& weight : in.members(weights)) read_weight(in, std::string(weight.key), weight, settings);
  }
  if (settings.empty() && in.problems() == 0) in.problem(body, "give a strategy, or weights");
  return settings;
}

Reply get_scheduler(Call& call) { return json_response(strategy_view(call.cluster.config().scheduling.strategy)); }

Reply post_scheduler(Call& call) {
  Settings settings;
  return call
      .read_body({"strategy", "weights"}, [&](Reader& in, const Value& body) { settings = read_strategy(in, body); })
      .and_then([&] { return change_settings(call.cluster, settings); })
      .and_then([&] { return get_scheduler(call); });
}

Reply get_config(Call& call) {
  Config config = call.cluster.config();
  const auto is_hidden = [&](const auto& project) { return !call.sees(project.first); };
  std::erase_if(config.scheduling.projects, is_hidden);
  std::erase_if(config.access.permissions, is_hidden);
  return json_response(write_config(config));
}

/// Each agent checks its own routes. Those of the server's machine are checked here, so that the refusal is at once.
Result<> check_own_routes(const Settings& settings) {
  const std::string* range = find_in(settings, std::string("network.service_range"));
  if (range == nullptr) return {};
  const auto clear = parse_service_range(trim(*range)).and_then([](Ipv4Range parsed) {
    return check_no_route_to(parsed, kernel_routes());
  });
  return clear ? clear : invalid("network.service_range: {}, on the server", clear.error().message);
}

/// The project that all the settings are of, or empty.
std::string project_of(const Settings& settings) {
  std::set<std::string> projects;
  for (const auto& [key, value] : settings) projects.insert(key.starts_with("projects.") ? split(key, '.').at(1) : "");
  return projects.size() == 1 ? *projects.begin() : "";
}

Reply post_config(Call& call) {
  const auto document = parse(body_of(call.request));
  if (!document) return propagate(document);
  if (document->roots().size() != 1) return invalid("request: expected one JSON object");
  Reader in(*document);
  const Settings settings = read_settings(in, document->roots().front());
  if (call.audit && in.problems() == 0) call.audit->project = project_of(settings);
  return in.result()
      .and_then([&] { return check_own_routes(settings); })
      .and_then([&] { return change_settings(call.cluster, settings); })
      .and_then([&] { return get_config(call); });
}

}  // namespace

void add_config_routes(std::vector<Route>& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "cluster/scheduler", {}, get_scheduler},
                                  {"POST", "cluster/scheduler", {}, post_scheduler},
                                  {"GET", "cluster/config", {}, get_config},
                                  {"POST", "cluster/config", {}, post_config},
                              });
}

}  // namespace berth
