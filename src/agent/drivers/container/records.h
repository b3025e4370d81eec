#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/drivers/driver.h"

// What the container driver stores. All but the list of images is in a pod's directory, for one run.
namespace berth::agent {

constexpr std::string_view kContainerFile = "container.json";
constexpr std::string_view kBookmarkFile = "bookmark.json";

/// Stored before the container is made. Every run has a name of its own.
struct ContainerRecord {
  std::string name;
  /// The kernel's id for the boot in which the run began.
  std::string boot;
  Duration stop_grace{};
  Bytes memory_limit;
  /// When its grace is over, once it has been asked to stop.
  std::optional<Time> kill_at;
  /// Stored before the container is removed.
  std::optional<Ending> ending;
  /// Empty is the image's.
  std::string stop_signal;
  /// As in ContainerLaunch.
  std::string written_program;
};

/// How much of a container's output is in the pod's log. Podman stamps it only to the second.
struct Bookmark {
  /// The latest timestamp of any frame that was copied, in seconds since the epoch.
  std::int64_t second = 0;
  /// How many frames of that second were copied.
  std::int64_t frames = 0;
  /// A hash of the last of them.
  std::uint64_t last = 0;
};

struct PulledImage {
  /// The engine's id for it.
  std::string id;
  /// As the pod's template named it. Empty once the name has moved to another image.
  std::string name;

  /// How to name it to the engine.
  [[nodiscard]] const std::string& handle() const { return name.empty() ? id : name; }
  bool operator==(const PulledImage&) const = default;
};

/// Kept for the whole agent, oldest first.
struct PulledImageList {
  std::vector<PulledImage> images;
};

}  // namespace berth::agent
