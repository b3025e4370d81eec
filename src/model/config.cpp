#include "model/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::string_view kAlgorithm = "scheduling.algorithm";
constexpr std::string_view kWeightPrefix = "scheduling.weights.";
constexpr std::string_view kProjectPrefix = "projects.";
constexpr int kAutoNodeLimit = 100;

struct Setting {
  std::string key;
  std::function<std::string(Config&)> get;
  std::function<Result<>(Config&, std::string_view)> set;
};

/// A setting that is one field, read by `parse` and written by `show`.
template <class Part, class T, class Parse, class Show>
Setting field(std::string key, Part Config::*part, T Part::*member, Parse parse, Show show) {
  return {std::move(key), [=](Config& config) -> std::string { return show(config.*part.*member); },
          [=](Config& config, std::string_view text) {
            return parse(text).map([&](T value) { config.*part.*member = value; });
          }};
}

Result<double> number_within(std::string_view text, double low, double high) {
  const auto number = to_number(text);
  if (number && *number >= low && *number <= high) return *number;
  return invalid("must be a number from {} to {}, not {}", low, high, quote(text));
}

Result<int> parse_count(std::string_view text) {
  const auto number = to_integer(text);
  if (number && *number >= 0 && *number <= limits::kReplicas) return static_cast<int>(*number);
  return invalid("must be a whole number from 0 to {}, not {}", limits::kReplicas, quote(text));
}

Result<bool> parse_switch(std::string_view text) {
  const std::string word = lower(text);
  if (word == "true" || word == "false") return word == "true";
  return invalid("must be true or false, not {}", quote(text));
}

Result<int> parse_node_limit(std::string_view text) {
  if (text == "all") return 0;
  if (text == "auto") return kAutoNodeLimit;
  if (auto count = parse_count(text); count && *count > 0) return count;
  return invalid("must be all, auto or a whole number above 0, not {}", quote(text));
}

Result<Duration> parse_period(std::string_view text) {
  auto span = parse_duration(text);
  if (span && *span < 10ms) return invalid("must be at least 10ms, not {}", quote(text));
  return span;
}

Result<Bytes> parse_mebibytes(std::string_view text) {
  return number_within(text, 0, 1 << 30).map([](double n) { return Bytes{std::llround(n * limits::kMebibyte)}; });
}

std::vector<Setting> make_settings() {
  const auto plain = [](auto value) { return fmt::to_string(value); };
  const auto scheduling = [](const std::string& key, auto member, auto parse, auto show) {
    return field("scheduling." + key, &Config::scheduling, member, parse, show);
  };
  const auto liveness = [](const std::string& key, auto member, Result<Duration> (*parse)(std::string_view)) {
    return field("liveness." + key, &Config::liveness, member, parse, [](Duration span) { return spell(span); });
  };
  using S = SchedulingConfig;
  std::vector<Setting> all{
      scheduling(
          "algorithm", &S::strategy,
          [](std::string_view text) { return parse_preset(text).map([](Preset preset) { return Strategy{preset}; }); },
          [](const Strategy& strategy) { return std::string(name_of(strategy.preset)); }),
      scheduling("prefer_distinct_nodes", &S::prefer_distinct_nodes, parse_switch, plain),
      scheduling("node_limit_for_feasibility_checks", &S::node_limit, parse_node_limit,
                 [](int limit) { return limit == 0 ? "all" : std::to_string(limit); }),
      scheduling(
          "rebalance_threshold", &S::rebalance_threshold,
          [](std::string_view text) { return number_within(text, 0.01, 1); }, plain),
      scheduling("rebalance_interval_seconds", &S::rebalance_interval, parse_duration,
                 [](Duration span) { return fmt::to_string(seconds(span)); }),
      scheduling("min_instances_for_rebalance", &S::min_instances_for_rebalance, parse_count, plain),
      scheduling("constraints.max_instances_per_node", &S::max_instances_per_node, parse_count, plain),
      scheduling("constraints.min_memory_headroom_mb", &S::memory_headroom, parse_mebibytes,
                 [](Bytes size) { return fmt::to_string(static_cast<double>(size.value) / limits::kMebibyte); }),
      scheduling(
          "constraints.min_cpu_headroom_percent", &S::cpu_headroom_percent,
          [](std::string_view text) { return number_within(text, 0, 100); }, plain),
      {"scheduling.keep_room_after", [](Config& config) { return spell(config.scheduling.keep_room_after()); },
       [](Config& config, std::string_view text) {
         return parse_duration(text).map([&](Duration wait) {
           config.scheduling.chosen_wait = wait == S::kKeepRoomAfter ? std::nullopt : std::optional(wait);
         });
       }},
      liveness("heartbeat", &LivenessConfig::heartbeat, parse_period),
      liveness("check", &LivenessConfig::check, parse_period),
      liveness("not_ready_after", &LivenessConfig::not_ready_after, parse_period),
      liveness("dead_after", &LivenessConfig::dead_after, parse_period),
      liveness("mass_failure_hold", &LivenessConfig::mass_failure_hold, parse_duration),
      {"audit.keep", [](Config& config) { return spell(config.access.keep_audit()); },
       [](Config& config, std::string_view text) {
         return parse_period(text).map([&](Duration age) {
           config.access.chosen_audit_age = age == AccessConfig::kKeepAudit ? std::nullopt : std::optional(age);
         });
       }},
      {"network.service_range", [](Config& config) { return config.network.service_range().spell(); },
       [](Config& config, std::string_view text) {
         return parse_service_range(text).map([&](Ipv4Range range) {
           config.network.chosen_range =
               range == NetworkConfig::kDefaultServiceRange ? std::nullopt : std::optional(range);
         });
       }},
  };
  for (std::size_t i = 0; i < kWeightNames.size(); ++i) {
    all.push_back({fmt::format("{}{}", kWeightPrefix, kWeightNames[i]),
                   [i](Config& config) { return fmt::to_string(config.scheduling.strategy.weights[i]); },
                   [i](Config& config, std::string_view text) {
                     return number_within(text, -100, 100).and_then([&](double value) {
                       return config.scheduling.strategy.set_weight(kWeightNames[i], value);
                     });
                   }});
  }
  return all;
}

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> all = make_settings();
  return all;
}

/// Applies `set` to the project's entry, and keeps no entry that has only defaults.
template <class Entries, class Set>
Result<> set_for_project(Entries& entries, const std::string& project, Set set) {
  Result<> done = set(entries[project]);
  if (entries[project] == typename Entries::mapped_type()) entries.erase(project);
  return entries.size() > kMostProjectPolicies ? invalid("more than the limit of 1,000 projects with settings") : done;
}

/// For a key such as `projects.shop.quota.gpu`.
Result<Setting> project_setting(std::string_view full) {
  const std::string_view rest = full.substr(kProjectPrefix.size());
  const std::string name(rest.substr(0, rest.find('.')));
  const std::string key(rest.substr(rest.find('.') + 1));
  if (name.empty() || name.size() > 63 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    return invalid("{} is not a project's name", quote(name));
  const bool is_permission = std::ranges::count(kPermissionKeys, key) > 0;
  if (!is_permission && std::ranges::count(kProjectKeys, key) == 0) {
    return invalid("unknown key {}; a project has {}, {}", quote(full), fmt::join(kProjectKeys, ", "),
                   fmt::join(kPermissionKeys, ", "));
  }
  const auto set = [=](Config& config, std::string_view text) {
    if (is_permission) {
      return set_for_project(config.access.permissions, name,
                             [&](Permissions& permissions) { return set_permission_value(permissions, key, text); });
    }
    return set_for_project(config.scheduling.projects, name,
                           [&](ProjectPolicy& policy) { return set_policy_value(policy, key, text); });
  };
  return Setting{std::string(full), nullptr, set};
}

Result<Setting> find_setting(std::string_view spelled) {
  if (spelled.starts_with(kProjectPrefix)) return project_setting(spelled);
  std::string key(spelled);
  std::ranges::replace(key, '-', '_');
  if (key == "scheduler" || key.starts_with("scheduler.")) key.replace(0, 9, "scheduling");
  if (key == "scheduling" || key == "scheduling.strategy") key = kAlgorithm;
  std::vector<std::string_view> known;
  for (const Setting& setting : all_settings()) {
    if (setting.key == key) return setting;
    known.push_back(setting.key);
  }
  if (key.starts_with(kWeightPrefix)) return propagate(Strategy().set_weight(key.substr(kWeightPrefix.size()), 0));
  const std::string last = key.substr(key.rfind('.') + 1);
  const auto misplaced = std::ranges::find_if(known, [&](std::string_view k) { return k.ends_with('.' + last); });
  return invalid("unknown key {}{}", quote(spelled),
                 suggestion(misplaced != known.end() ? *misplaced : key, known, "; docs/files.md lists the keys"));
}

Result<> check_liveness(const LivenessConfig& liveness) {
  if (liveness.not_ready_after <= liveness.heartbeat) {
    return invalid("liveness.not_ready_after ({}) must be longer than liveness.heartbeat ({})",
                   spell(liveness.not_ready_after), spell(liveness.heartbeat));
  }
  if (liveness.dead_after < liveness.not_ready_after) {
    return invalid("liveness.dead_after ({}) cannot be shorter than liveness.not_ready_after ({})",
                   spell(liveness.dead_after), spell(liveness.not_ready_after));
  }
  return {};
}

}  // namespace

Result<std::string> setting_key(std::string_view spelled) {
  return find_setting(spelled).map([](const Setting& setting) { return setting.key; });
}

Result<> set_value(Config& config, std::string_view key, std::string_view value) {
  return find_setting(key).and_then([&](const Setting& setting) { return setting.set(config, trim(value)); });
}

Result<Config> with_settings(Config config, const Settings& settings) {
  Settings by_full_key;  // Which sorts the algorithm before the weights.
  for (const auto& [key, value] : settings) {
    const auto full = setting_key(key);
    if (!full) return propagate(full);
    by_full_key[*full] = value;
  }
  for (const auto& [key, value] : by_full_key) {
    if (const auto set = set_value(config, key, value); !set) return invalid("{}: {}", key, set.error().message);
  }
  return check_liveness(config.liveness).map([&] { return config; });
}

Result<Config> with_file(const Config& config, const Settings& before, const Settings& now) {
  const auto value_in = [](const Settings& settings, const std::string& key) {
    const auto found = settings.find(key);
    return found == settings.end() ? std::nullopt : std::optional(found->second);
  };
  const std::string algorithm(kAlgorithm);
  const bool new_preset = value_in(before, algorithm) != value_in(now, algorithm);
  Config defaults;
  if (!new_preset) defaults.scheduling.strategy = Strategy{config.scheduling.strategy.preset};

  Settings changed;
  bool reweighed = false;
  Settings usual_values = settings_of(defaults);
  for (const Settings* file : {&before, &now}) {
    for (const auto& [key, value] : *file) {
      if (key.starts_with(kProjectPrefix)) usual_values[key] = kNotSet;
    }
  }
  for (const auto& [key, usual] : usual_values) {
    const auto value = value_in(now, key);
    const bool weight = key.starts_with(kWeightPrefix);
    if (weight && new_preset ? !value : value == value_in(before, key)) continue;
    changed[key] = value.value_or(usual);
    reweighed = reweighed || weight;
  }
  auto result = with_settings(config, changed);
  if (result && reweighed) {
    Strategy& strategy = result->scheduling.strategy;
    strategy.custom = strategy.weights != weights_of(strategy.preset);
  }
  return result;
}

Settings settings_of(const Config& config) {
  Config copy = config;
  Settings settings;
  for (const Setting& setting : all_settings()) settings[setting.key] = setting.get(copy);
  const auto add_projects = [&](const auto& entries, const auto& keys, auto value_of) {
    for (const auto& [name, entry] : entries) {
      for (const std::string_view key : keys) {
        if (std::string value = value_of(entry, key); value != kNotSet)
          settings[fmt::format("{}{}.{}", kProjectPrefix, name, key)] = std::move(value);
      }
    }
  };
  add_projects(config.scheduling.projects, kProjectKeys, policy_value);
  add_projects(config.access.permissions, kPermissionKeys, permission_value);
  return settings;
}

}  // namespace berth
