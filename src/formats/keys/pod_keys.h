#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The rows for the members of PodTemplate: the keys of a deployment that say what its pods run and need.
[[nodiscard]] KeyTable<Spec>::Rows pod_keys();

}  // namespace berth::keys
