#pragma once

#include <cstddef>

#include "agent/data_dir.h"
#include "model/protocol.h"

namespace berth::agent {

constexpr std::size_t kLogPageBytes = std::size_t{256} << 10;

/// The next piece of the output of a pod, running or retired. It keeps no state. A cursor into output that has been
/// rotated away goes on with the oldest that is kept. A page ends inside a UTF-8 character only if the pod did.
[[nodiscard]] LogPage read_log(const DataDir& data, const LogQuery& query);

}  // namespace berth::agent
