#pragma once

#include <string>

#include "formats/json.h"

namespace berth::cli {

/// The winner and the runners-up with the terms of their scores, and the line that decided. A term that is 0 for all
/// of them is left out.
void show_explanation(const Json& explanation, const std::string& indent);

/// Each value of each spread: its pods against its share.
void show_balances(const Json& balances, const std::string& deployment);

}  // namespace berth::cli
