#pragma once

#include <string>
#include <vector>

#include "model/spec.h"
#include "placement/fleet.h"

namespace berth {

/// A warning for each spread, affinity or preference that names a label or a node that the fleet does not have.
/// Such a rule does nothing, and is usually a typing mistake.
[[nodiscard]] std::vector<std::string> idle_rules(const Fleet& fleet, const Spec& spec);

/// The same for the references to labels in what its pods run.
[[nodiscard]] std::vector<std::string> idle_references(const Fleet& fleet, const Spec& spec);

}  // namespace berth
