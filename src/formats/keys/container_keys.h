#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The rows for a template's NetworkSettings and ContainerSettings. They are read after its `image`.
[[nodiscard]] KeyTable<Spec>::Rows network_keys();
[[nodiscard]] KeyTable<Spec>::Rows container_keys();

}  // namespace berth::keys
