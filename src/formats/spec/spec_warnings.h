#pragma once

#include <string>
#include <vector>

#include "model/spec.h"

namespace berth {

/// What a valid spec says that is unlikely to do what its author meant, each with what to write instead.
[[nodiscard]] std::vector<std::string> likely_mistakes(const Spec& spec);

}  // namespace berth
