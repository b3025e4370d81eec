#pragma once

#include <string_view>
#include <type_traits>

#include "control/state/deployment_table.h"
#include "control/state/node_table.h"
#include "control/state/pod_table.h"
#include "control/state/volume_table.h"

namespace berth {

/// A table for each kind of record that `for_each_table` lists. Journaling, undoing, storing and loading work on all.
struct Tables {
  NodeTable nodes;
  DeploymentTable deployments;
  PodTable pods{nodes, deployments};
  VolumeTable volumes{nodes};
};

/// Calls `visit` with the table that holds records of this type.
template <class Record, class Visit>
void with_table_of(Tables& tables, Visit visit) {
  for_each_table(
      [&]<class ATable>(std::string_view /*name*/, ATable& table) {
        if constexpr (std::is_same_v<typename ATable::Record, Record>) visit(table);
      },
      tables);
}

}  // namespace berth
