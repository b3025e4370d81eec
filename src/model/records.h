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

  bool operator==(const Header&) const = default;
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
};

}  // namespace berth
