#pragma once

#include "formats/json.h"
#include "sim/sizing/sizing.h"

// The result of `berth size`, as JSON and as text. `label` is that of `--survive`, or empty.
namespace berth::cli {

[[nodiscard]] Json sizing_view(const std::string& label, const Sizing& sizing);
void show_sizing(const std::string& label, const Sizing& sizing);

}  // namespace berth::cli
