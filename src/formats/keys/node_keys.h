#pragma once

#include "formats/keys/key_table.h"
#include "model/node.h"

namespace berth::keys {

/// The keys of an entry of a nodes file. `count` is accepted, and is left for the caller to read.
[[nodiscard]] const KeyTable<NodeSpec>& node_keys();

}  // namespace berth::keys
