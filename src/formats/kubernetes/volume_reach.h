#pragma once

#include "formats/kubernetes/inventory.h"

namespace berth::kubernetes {

/// From a PersistentVolume's `nodeAffinity`, and its labels of zone and region.
[[nodiscard]] Setting::Reach reach_of_volume(Reader& in, const Value& volume);
/// From a StorageClass's `allowedTopologies`.
[[nodiscard]] Setting::Reach reach_of_storage_class(Reader& in, const Value& storage_class);

}  // namespace berth::kubernetes
