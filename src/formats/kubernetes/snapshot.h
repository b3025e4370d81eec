#pragma once

#include "formats/kubernetes/inventory.h"
#include "model/scenario.h"

namespace berth::kubernetes {

/// The cluster with its pods where they are. It takes the inventory's nodes. Fails if there are none, or past a limit.
[[nodiscard]] Result<Scenario> scenario_of(Inventory& inventory, const std::string& file,
                                           std::vector<std::string>& warnings);

}  // namespace berth::kubernetes
