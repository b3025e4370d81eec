#pragma once

#include <string>

#include "formats/json.h"

// Output that several commands share.
namespace berth::cli {

/// `2 Ready, 1 Dead`, from counts by name.
[[nodiscard]] std::string tally(const Json& counts);
/// For a deployment that starts runs: when the next comes. Else empty.
[[nodiscard]] std::string next_run_of(const Json& view);
void show_deployment_list(const Json& list);
void show_event(const Json& event);

}  // namespace berth::cli
