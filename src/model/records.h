#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/config.h"
#include "model/deployment.h"
#include "model/event.h"
#include "model/node.h"
#include "model/pod.h"
#include "model/volume.h"

namespace berth {

enum class Mode { Single, Master };
template <>
inline constexpr auto kNames<Mode> = names("single", "master");

/// Ids that a cluster may have given out between a backup and its restoring. Neither end is one of them.
struct Gap {
  std::uint64_t after = 0;
  std::uint64_t before = 0;

  bool operator==(const Gap&) const = default;
};

/// What is stored about the cluster as a whole.
struct Header {
  /// Tells this cluster from any other, so that an agent takes orders from only one.
  std::string cluster;
  /// Counts the commits.
  std::uint64_t revision = 0;
  /// The last id given to a pod, a volume or a deployment.
  std::uint64_t serial = 0;
  Config config;
  /// The configuration file as it was last read.
  Settings file;
  /// One for each time that it was restored.
  std::vector<Gap> gaps;

  bool operator==(const Header&) const = default;
};

/// The decisions of a stretch of time, summed.
struct Tally {
  std::int64_t placed = 0;
  std::int64_t failed = 0;
  /// Of those that placed a pod.
  std::chrono::nanoseconds duration{};
};

/// Everything that a cluster stores. A server, or a simulation, starts from this.
struct Snapshot {
  Header header;
  std::map<std::string, Node> nodes;
  std::map<std::string, Deployment> deployments;
  std::map<PodId, Pod> pods;
  std::map<VolumeId, Volume> volumes;
};

/// What must be stored, all or nothing, before anyone is told of it. A null record is one to delete.
/// The pointers are good until the cluster next changes.
struct Changes {
  template <class Key, class Record>
  using List = std::vector<std::pair<Key, const Record*>>;

  Header header;
  List<std::string, Node> nodes;
  List<std::string, Deployment> deployments;
  List<PodId, Pod> pods;
  List<VolumeId, Volume> volumes;

  void apply_to(Snapshot& snapshot) const {
    const auto apply = [](const auto& list, auto& table) {
      for (const auto& [key, record] : list) {
        if (record == nullptr) {
          table.erase(key);
        } else {
          table.insert_or_assign(key, *record);
        }
      }
    };
    snapshot.header = header;
    apply(nodes, snapshot.nodes);
    apply(deployments, snapshot.deployments);
    apply(pods, snapshot.pods);
    apply(volumes, snapshot.volumes);
  }
};

}  // namespace berth
