#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The rows for the members of PodTemplate: the keys of a deployment that say what its pods run and need.
[[nodiscard]] KeyTable<Spec>::Rows pod_keys();

/// Whether the deployment's health check is of a kind that needs a port, and the pod has none.
[[nodiscard]] bool lacks_port_to_check(const Value& deployment, const PodTemplate& pod);

}  // namespace berth::keys
