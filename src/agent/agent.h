#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "agent/drivers/engine_options.h"
#include "agent/drivers/process/shim_main.h"
#include "agent/metering/detect_machine.h"
#include "agent/pod/host_volume.h"
#include "model/node.h"
#include "model/result.h"
#include "net/http.h"
#include "net/loop.h"

namespace berth {

struct AgentOptions {
  /// The agent tries each in turn until one accepts it.
  std::vector<net::Address> servers;
  std::string token;
  std::filesystem::path data_dir;
  /// What `detect_machine` found, with the user's overrides applied.
  Machine machine;
  /// Called once, when the agent has nothing more to do: with an error if it was refused, else because its node was
  /// removed.
  std::function<void(Result<>)> on_done;
  EngineOptions engine;
  /// The dimensions whose capacity the user set. Such a capacity is for pods alone, so other programs do not count
  /// against it.
  std::set<Dimension> budgets;
  /// The machine's labels must say which it offers: see `model/host_volumes.h`.
  HostVolumes host_volumes{};
};

/// Whether an agent has left pods or volumes in the directory.
[[nodiscard]] bool holds_pods_or_volumes(const std::filesystem::path& data_dir);

/// Makes this machine match its assignment. Destroying it leaves the pods running, for the next agent to find.
class Agent {
 public:
  /// Locks the data directory, adopts the pods that are running, and starts to connect. Fails if the directory is in
  /// use, damaged or of another format.
  [[nodiscard]] static Result<std::unique_ptr<Agent>> start(net::Loop& loop, AgentOptions options);

  virtual ~Agent() = default;
};

}  // namespace berth
