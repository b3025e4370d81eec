#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// Berth's own keys of a deployment. To add one, give it a member in `model/spec.h` and a row in the table of that
/// member's struct: here, or in `pod_keys.cpp`, `volume_keys.cpp`, `resource_keys.cpp` or `rule_keys.cpp`.
[[nodiscard]] const KeyTable<Spec>& deployment_keys();

/// Sets the members whose default depends on the kind of deployment.
void set_defaults_of(Kind kind, Spec& spec);

}  // namespace berth::keys
