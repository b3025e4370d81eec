#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The rows for `pod_labels` and `neighbours`.
[[nodiscard]] KeyTable<Spec>::Rows neighbour_keys();

}  // namespace berth::keys
