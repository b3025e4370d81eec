#include "control/requests/config_requests.h"

#include <string>
#include <vector>

#include "control/reconcile/service_addresses.h"
#include "model/text.h"

namespace berth {
namespace {

Result<> configure(Cluster& cluster, const Config& config, const Settings& file) {
  const bool moves_services = config.network != cluster.config().network;
  if (auto usable = moves_services ? check_service_range(cluster, config.network.service_range()) : Result<>(); !usable)
    return usable;
  Settings before = settings_of(cluster.config());
  std::vector<std::string> changed;
  for (const auto& [key, value] : settings_of(config)) {
    if (before[key] != value) changed.push_back(fmt::format("{} = {}", key, value));
    before.erase(key);
  }
  for (const auto& [key, value] : before) changed.push_back(fmt::format("{} = {}", key, kNotSet));
  if (config.liveness.heartbeat != cluster.config().liveness.heartbeat) {
    for (const NodeEntry* node : cluster.nodes()) cluster.queue_assignment(*node);
  }
  // Silence that the old timing allowed is not held against a node under the new.
  if (config.liveness != cluster.config().liveness) {
    for (const NodeEntry* node : cluster.nodes()) {
      if (node->record.status == NodeStatus::Ready) cluster.contact(*node).heard = cluster.now();
    }
  }
  cluster.configure(config, file);
  if (!changed.empty()) cluster.note(EventType::ConfigChanged, "", join(changed, ", "));
  if (moves_services) {
    for (const auto& [key, entry] : cluster.deployments()) ensure_address(cluster, entry.record);
    for (const NodeEntry* node : cluster.nodes()) cluster.queue_assignment(*node);
  }
  return {};
}

}  // namespace

Result<> change_settings(Cluster& cluster, const Settings& settings) {
  return with_settings(cluster.config(), settings).and_then([&](const Config& config) {
    return configure(cluster, config, Settings(cluster.header().file));
  });
}

Result<> read_config(Cluster& cluster, const Settings& file) {
  return with_file(cluster.config(), cluster.header().file, file).and_then([&](const Config& config) {
    return configure(cluster, config, file);
  });
}

}  // namespace berth
