#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The keys of a deployment that starts runs. They are read after the pod's.
[[nodiscard]] KeyTable<Spec>::Rows run_keys();

}  // namespace berth::keys
