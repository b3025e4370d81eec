#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// `autoscale`. It is checked against the kind, the replicas and the pod, and so is read after them.
[[nodiscard]] Key<Spec> autoscale_key();

}  // namespace berth::keys
