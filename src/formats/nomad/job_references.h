#pragma once

#include <string>
#include <string_view>

namespace berth::nomad {

/// For a `${...}` that names a property of a Nomad job, the variable in which the translated deployment carries that
/// property. Empty for any other reference. Stored deployments hold such references, so they are resolved at launch.
[[nodiscard]] inline std::string variable_of_job_reference(std::string_view reference) {
  return reference == "node.region" ? "NOMAD_REGION" : "";
}

}  // namespace berth::nomad
