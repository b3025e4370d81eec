#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// `gang` and `parallelism`, which say how many replicas run together. They are read after the pod and the rules.
[[nodiscard]] KeyTable<Spec>::Rows gang_keys();

}  // namespace berth::keys
