#pragma once

#include <string>
#include <vector>

#include "model/spec.h"
#include "placement/fleet.h"

namespace berth {

/// A warning for each spread, affinity or preference that names a label, a target or a node that the fleet does not
/// have. Such a rule does nothing, and is usually a typing mistake.
[[nodiscard]] std::vector<std::string> idle_rules(const Fleet& fleet, const Spec& spec);

/// `idle_rules`, and a warning for a system deployment that no node matches.
[[nodiscard]] std::vector<std::string> placement_warnings(Fleet& fleet, const Spec& spec);

/// The same as `idle_rules` for the references to labels in what its pods run.
[[nodiscard]] std::vector<std::string> idle_references(const Fleet& fleet, const Spec& spec);

}  // namespace berth
