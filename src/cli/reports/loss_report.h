#pragma once

#include <string>
#include <vector>

#include "formats/json.h"
#include "sim/rehearsal.h"

// The result of `simulate --lose-each LABEL`, as JSON and as text.
namespace berth::cli {

[[nodiscard]] Json losses_view(const std::string& label, const std::vector<Loss>& losses);
void show_losses(const std::string& label, const std::vector<Loss>& losses, bool in_pairs = false);

}  // namespace berth::cli
