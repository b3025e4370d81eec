#pragma once

#include <string_view>

#include "formats/hcl/datum.h"
#include "formats/nomad/inputs.h"
#include "formats/nomad/notes.h"

namespace berth::nomad {

/// Evaluates a file of HCL with its variables and locals, to a map whose `job` lists the jobs. Throws hcl::Fault at bad
/// syntax and past a limit, and notes any other problem.
[[nodiscard]] hcl::Datum evaluate_file(std::string_view source, JobInputs& inputs, Notes& notes);

}  // namespace berth::nomad
