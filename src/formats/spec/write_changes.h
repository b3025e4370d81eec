#pragma once

#include "formats/json.h"
#include "model/spec.h"

namespace berth {

/// A list of `key`, `from` and `to` for each value that differs. A key within a map is joined to it by a dot, and a
/// value that is left out or is the default is null.
[[nodiscard]] Json write_changes(const Spec& before, const Spec& after);

}  // namespace berth
