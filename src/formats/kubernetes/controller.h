#pragma once

#include "formats/kubernetes/inventory.h"

namespace berth::kubernetes {

[[nodiscard]] Controller read_controller(Reader& in, const Value& object, const ObjectId& id);
/// As a Deployment that says nothing of it is updated.
[[nodiscard]] UpdatePolicy default_update(int replicas);

}  // namespace berth::kubernetes
