#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The row for `tasks`, which is read after all else that describes the pod.
[[nodiscard]] Key<Spec> tasks_key();

}  // namespace berth::keys
