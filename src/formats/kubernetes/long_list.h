#pragma once

#include "formats/kubernetes/inventory.h"

// The list of a large cluster is gigabytes long, so it is read a few objects at a time.
namespace berth::kubernetes {

/// Whether the file is a list from kubectl, in JSON or YAML, that is too long to be parsed whole.
[[nodiscard]] bool is_long_list(const std::string& path);
/// Fails with the problems of the first objects that have any. No document outlives the call.
[[nodiscard]] Result<> read_long_list(const std::string& path, Inventory& inventory);

}  // namespace berth::kubernetes
