#pragma once

#include <string_view>

#include "formats/foreign/diagnostics.h"
#include "formats/foreign/inputs.h"
#include "formats/hcl/evaluator.h"

namespace berth::nomad {

struct EvaluatedFile {
  /// A map whose `job` lists the jobs.
  hcl::Datum body;
  hcl::Gaps gaps;
};

/// Evaluates a file of HCL with its variables and locals. Throws hcl::Fault at bad syntax and past a limit, and adds
/// any other problem to `diagnostics`.
[[nodiscard]] EvaluatedFile evaluate_file(std::string_view source, JobInputs& inputs, Diagnostics& diagnostics);

}  // namespace berth::nomad
