#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/drivers/driver.h"
#include "formats/codec/codec.h"
#include "model/protocol.h"
#include "os/directories.h"
#include "os/whole_file.h"

// What an agent keeps in its data directory. These and the drivers' records are encoded as `formats/codec.h` describes.
namespace berth::agent {

struct Identity {
  /// Of the whole directory.
  int format = 0;
  std::string agent;
  /// Empty until it has joined one.
  std::string cluster;
};

/// All that the next agent needs to carry on with a pod.
struct PodRecord {
  PodOrder order;
  PodStatus status;
  /// As in RestartState.
  bool forgiven = false;
  /// It has been started at least once.
  bool started = false;
  /// It has been started, and the end of that run has not been counted.
  bool running = false;
  std::optional<Time> started_at;
  std::optional<Time> healthy_since;
  /// When its restart policy starts it again.
  std::optional<Time> restart_at;
  /// Why this run is being ended as a crash.
  std::string condemned;
  /// It is `running`, and its program has not been seen to start.
  bool launching = false;
  /// When it is signalled, while it runs on after it was told to stop.
  std::optional<Time> signal_at;
  /// The devices that it was given.
  std::vector<std::string> gpus;
};

template <class Record>
[[nodiscard]] Result<Record> load(const fs::path& path) {
  const Result<std::string> text = read_file(path);
  if (!text) return propagate(text);
  Result<Record> record = decode<Record>(*text);
  if (!record) return invalid("{} is damaged: {}", path.string(), record.error().message);
  return record;
}

}  // namespace berth::agent
