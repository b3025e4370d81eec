#pragma once

#include <cstdint>
#include <string_view>

#include "model/result.h"

namespace berth::kubernetes {

/// A quantity by Kubernetes's rules, in thousandths and rounded up. `256m` is 0.256, `256M` is 256 million and `256Mi`
/// is 256 MiB. Anything above Berth's largest quantity counts as that.
[[nodiscard]] Result<std::int64_t> parse_thousandths(std::string_view text);

}  // namespace berth::kubernetes
