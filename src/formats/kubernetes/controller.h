#pragma once

#include "formats/kubernetes/inventory.h"

namespace berth::kubernetes {

/// One that gives no count of replicas keeps that of the controller which is `running`, if there is one.
[[nodiscard]] Controller read_controller(Reader& in, const Value& object, const ObjectId& id,
                                         const Setting::Running* running);
/// As a Deployment that says nothing of it is updated.
[[nodiscard]] UpdatePolicy default_update(int replicas);

}  // namespace berth::kubernetes
