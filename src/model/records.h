#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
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

/// The range of ids that a cluster may have given out between taking a backup and restoring it. Both ends are excluded.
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

/// The kinds of record that a cluster holds, each after the kinds that it refers to. For each kind it calls
/// `visit(name, table...)` with that kind's table from each of `sets`, such as a Snapshot and a Changes.
/// The name starts the keys under which the records are stored.
template <class Visit, class... Sets>
void for_each_table(Visit visit, Sets&... sets) {
  visit(std::string_view("node"), sets.nodes...);
  visit(std::string_view("deployment"), sets.deployments...);
  visit(std::string_view("pod"), sets.pods...);
  visit(std::string_view("volume"), sets.volumes...);
}

/// Everything that a cluster stores. A server, or a simulation, starts from this.
struct Snapshot {
  Header header;
  std::map<std::string, Node> nodes;
  std::map<std::string, Deployment> deployments;
  std::map<PodId, Pod> pods;
  std::map<VolumeId, Volume> volumes;
};

/// What must be stored, all or nothing, before anyone is told of it. A null record is one to delete.
/// The pointers are valid until the cluster next changes.
struct Changes {
  template <class Key, class Record>
  using List = std::vector<std::pair<Key, const Record*>>;

  Header header;
  List<std::string, Node> nodes;
  List<std::string, Deployment> deployments;
  List<PodId, Pod> pods;
  List<VolumeId, Volume> volumes;

  void apply_to(Snapshot& snapshot) const {
    const auto apply = [](std::string_view /*name*/, const auto& list, auto& table) {
      for (const auto& [key, record] : list) {
        if (record == nullptr) {
          table.erase(key);
        } else {
          table.insert_or_assign(key, *record);
        }
      }
    };
    snapshot.header = header;
    for_each_table(apply, *this, snapshot);
  }
};

}  // namespace berth
