#pragma once

#include <string_view>

#include "formats/hcl/datum.h"
#include "formats/nomad/diagnostics.h"
#include "formats/nomad/inputs.h"

namespace berth::nomad {

/// Evaluates a file of HCL with its variables and locals, to a map whose `job` lists the jobs. Throws hcl::Fault at bad
/// syntax and past a limit, and adds any other problem to `diagnostics`.
[[nodiscard]] hcl::Datum evaluate_file(std::string_view source, JobInputs& inputs, Diagnostics& diagnostics);

}  // namespace berth::nomad
