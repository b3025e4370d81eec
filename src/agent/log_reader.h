#pragma once

#include <cstddef>

#include "agent/data_dir.h"
#include "model/protocol.h"

namespace berth::agent {

constexpr std::size_t kLogPageBytes = std::size_t{256} << 10;

/// Reads the next page of the output of a pod, running or removed. It keeps no state. If the cursor's output has been
/// rotated away, it continues with the oldest that is kept. A page ends inside a UTF-8 character only if the pod's
/// output did. A failure is returned in the page's `error`.
[[nodiscard]] LogPage read_log(const DataDir& data, const LogQuery& query);

}  // namespace berth::agent
