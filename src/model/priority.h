#pragma once

namespace berth {

/// A priority is from 1 to this.
constexpr int kHighestPriority = 100;

}  // namespace berth
