#pragma once

#include <string>

#include "model/names.h"
#include "model/time.h"

namespace berth::lifecycle {

enum class Outcome {
  Succeeded,
  Failed,
  /// The program is not to blame: the node could not start it, it went down with the machine, or its result could not
  /// be learned.
  Lost,
};

/// How a run of a program ended. Agents store this, so the members' names are part of their stored format.
struct Ending {
  Outcome outcome = Outcome::Lost;
  /// For the user, such as "exited with status 1".
  std::string reason;
  Time at;
  /// As a shell would give it, where the program ran to an end.
  int status = 0;
};

}  // namespace berth::lifecycle

template <>
inline constexpr auto berth::kNames<berth::lifecycle::Outcome> = berth::names("succeeded", "failed", "lost");
