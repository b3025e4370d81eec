#pragma once

#include <string>
#include <vector>

#include "placement/plan.h"

// A plan summed up by resource, and by what its pending pods wait for.
namespace berth::cli {

struct ResourceTotal {
  std::string name;
  /// From 0 to 1.
  double share = 0;
  /// Such as `3 cores of 8 cores`.
  std::string amounts;
};

/// Over the nodes that take pods. A resource that none of them has is left out.
[[nodiscard]] std::vector<ResourceTotal> totals_by_resource(const Fleet& fleet);

struct CauseTotal {
  /// See `Shortage::cause`.
  std::string cause;
  std::int64_t pods = 0;
  std::string sentence;
};

/// The cause with the most pods first.
[[nodiscard]] std::vector<CauseTotal> totals_by_cause(const Plan& plan, const std::vector<ResourceTotal>& resources);

}  // namespace berth::cli
