#pragma once

#include <string>

#include "model/spec.h"

namespace berth {

/// For a pod that has yet to pass the check: `its check GET "/health" has not passed yet`, and the last answer if there
/// is one. It gives a command as it was written, so that no secret is filled in.
[[nodiscard]] std::string describe_unpassed(const HealthCheck& check, const std::string& last_answer = "");

}  // namespace berth
