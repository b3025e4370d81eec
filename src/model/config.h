#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/ipv4.h"
#include "model/permissions.h"
#include "model/projects.h"
#include "model/result.h"
#include "model/strategy.h"
#include "model/time.h"

namespace berth {

struct SchedulingConfig {
  Strategy strategy;
  bool prefer_distinct_nodes = true;
  /// 0 ranks every node.
  int node_limit = 0;
  double rebalance_threshold = 0.80;
  /// 0 turns the timer off.
  Duration rebalance_interval = 300s;
  int min_instances_for_rebalance = 5;
  /// 0 leaves each node its own limit.
  int max_instances_per_node = 0;
  Bytes memory_headroom;
  double cpu_headroom_percent = 0;
  /// See `keep_room_after`.
  std::optional<Duration> chosen_wait{};
  /// With any, deployments of one priority take turns by their projects' shares.
  Projects projects{};

  static constexpr Duration kKeepRoomAfter = 5min;
  /// How long a pod waits before room is kept for it. 0 keeps none.
  [[nodiscard]] Duration keep_room_after() const { return chosen_wait.value_or(kKeepRoomAfter); }

  bool operator==(const SchedulingConfig&) const = default;
};

struct LivenessConfig {
  Duration heartbeat = 5s;
  Duration check = 10s;
  Duration not_ready_after = 30s;
  Duration dead_after = 60s;
  Duration mass_failure_hold = 5min;

  bool operator==(const LivenessConfig&) const = default;
};

struct NetworkConfig {
  /// From a range that is set aside for testing networks, and so is routed almost nowhere.
  static constexpr Ipv4Range kDefaultServiceRange{Ipv4{198} << 24 | 19 << 16, 16};

  /// Unset is the default.
  std::optional<Ipv4Range> chosen_range;

  [[nodiscard]] Ipv4Range service_range() const { return chosen_range.value_or(kDefaultServiceRange); }
  bool operator==(const NetworkConfig&) const = default;
};

struct AccessConfig {
  static constexpr Duration kKeepAudit = 24h * 90;

  PermissionsByProject permissions;
  /// Unset is the default.
  std::optional<Duration> chosen_audit_age;

  [[nodiscard]] Duration keep_audit() const { return chosen_audit_age.value_or(kKeepAudit); }
  bool operator==(const AccessConfig&) const = default;
};

struct Config {
  SchedulingConfig scheduling;
  LivenessConfig liveness;
  NetworkConfig network{};
  AccessConfig access{};

  bool operator==(const Config&) const = default;
};

/// Configuration values as text, by full key, such as `scheduling.weights.cpu`.
using Settings = std::map<std::string, std::string>;

/// The full key for any accepted spelling: `scheduler.` for `scheduling.`, `-` for `_`, `scheduler` for the algorithm.
[[nodiscard]] Result<std::string> setting_key(std::string_view spelled);

/// Sets one value, without regard to the others.
Result<> set_value(Config& config, std::string_view key, std::string_view value);

/// Sets them all, the algorithm before the weights, and checks that the result holds together.
[[nodiscard]] Result<Config> with_settings(Config config, const Settings& settings);

/// Applies what changed in a configuration file between two readings; a key that was taken out returns to its default.
/// Weights from a file make the strategy custom only where they differ from the preset's.
[[nodiscard]] Result<Config> with_file(const Config& config, const Settings& before, const Settings& now);

/// Every key with its value. Those of projects are listed only where they are set.
[[nodiscard]] Settings settings_of(const Config& config);

}  // namespace berth
