#include <fmt/format.h>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/spec/write.h"
#include "model/config.h"
#include "model/text.h"

namespace berth::cli {
namespace {

void show_scheduler(const Json& scheduler) {
  say("Scheduler configuration:");
  say("  Strategy: {}", text(scheduler.at("strategy")));
  say("  Weights:");
  for (const auto& weight : scheduler.at("weights").items()) {
    const double value = weight.value();
    if (value == 0 && (weight.key() == "disk" || weight.key() == "network")) continue;
    const std::string two_places = fmt::format("{:.2f}", value);
    say("    {}: {}", weight.key(), to_number(two_places) == value ? two_places : fmt::to_string(value));
  }
}

Result<int> get_command(const Arguments& arguments) {
  auto config = Client(arguments).get({"cluster", "config"});
  if (config && arguments.has("KEY")) {
    config = setting_key(arguments.get("KEY")).map([&](const std::string& key) {
      return config->value(Json::json_pointer('/' + join(split(key, '.'), "/")), Json(kNotSet));
    });
  }
  return print_result(arguments, config, [](const Json& value) {
    value.is_object() ? fmt::print("{}", to_yaml(value)) : print_line(text(value));
  });
}

Result<int> set_command(const Arguments& arguments) {
  const auto key = setting_key(arguments.get("KEY"));
  if (!key) return propagate(key);
  Config scratch;
  if (const auto sound = set_value(scratch, *key, arguments.get("VALUE")); !sound)
    return invalid("{}: {}", *key, sound.error().message);
  return print_result(arguments, Client(arguments).post({"cluster", "config"}, {{*key, arguments.get("VALUE")}}),
                      [&](const Json& /*config*/) {
                        say("{} is now {}", *key, settings_of(scratch).emplace(*key, kNotSet).first->second);
                      });
}

}  // namespace

void add_config_commands(Commands& commands) {
  commands.push_back({"cluster config", "Read or change the configuration"});
  commands.push_back({"cluster config get-scheduler", "Show the strategy and its weights", {}, [](const Arguments& a) {
                        return print_result(a, Client(a).get({"cluster", "scheduler"}), show_scheduler);
                      }});
  commands.push_back({"cluster config get",
                      "Show the configuration",
                      {argument("KEY", "Only this value", Parameter::Use::Optional)},
                      get_command});
  commands.push_back({"cluster config set",
                      "Set a value, as in `scheduler binpack` or `scheduler.weights.cpu -0.3`",
                      {argument("KEY", "Its key"), argument("VALUE", "Its value")},
                      set_command});
}

}  // namespace berth::cli
