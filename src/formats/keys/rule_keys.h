#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The rows for the members of Rules: the keys of a deployment that say where its pods go.
[[nodiscard]] KeyTable<Spec>::Rows rule_keys();

}  // namespace berth::keys
