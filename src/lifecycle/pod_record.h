#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/protocol.h"

namespace berth::lifecycle {

/// The state of a pod that outlasts its agent: all that the next agent needs to carry on with it. Agents store this,
/// so the members' names are part of their stored format.
struct PodRecord {
  PodOrder order;
  PodStatus status;
  /// It has been healthy for so long that the crashes of the pods it replaced no longer lengthen its back-off.
  bool forgiven = false;
  /// It has been launched at least once, so the next launch counts as a restart.
  bool started = false;
  /// It has been launched, and that run has not been seen to end.
  bool running = false;
  std::optional<Time> started_at;
  std::optional<Time> healthy_since;
  /// When its restart policy starts it again.
  std::optional<Time> restart_at;
  /// If not empty, the run is being terminated for this reason, and counts as a crash however it exits.
  std::string condemned;
  /// It has been launched and has not started yet, for example because its image or an artifact is being fetched.
  bool launching = false;
  /// When its `stop_delay` is over. Set only if it was told to stop with a delay.
  std::optional<Time> signal_at;
  /// The GPU devices that it was given.
  std::vector<std::string> gpus;
  /// How many of the status's `memory_kills` were in the latest run.
  int memory_kills_in_run = 0;
  /// The run is being terminated so that it can start again. That is no crash, however it exits.
  bool recycled = false;
  /// The run is `condemned`, and whatever the restart policy says, no other follows it.
  bool last_run = false;
  /// The IPv4 address of the pod's container on its engine's network, as it was last started. Only a main program has
  /// it.
  Ipv4 container_address = 0;
};

}  // namespace berth::lifecycle
