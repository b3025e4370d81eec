#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "formats/document/source.h"

namespace berth::test {

/// What a scenario must look like at its end.
enum class Ending {
  /// The scenario leaves time to settle, and that is checked too.
  Settled,
  Any,
};

/// Plays a scenario under every check. Returns the first thing that went wrong, a failed expectation included.
[[nodiscard]] std::optional<std::string> run_trial(Source source, std::uint64_t seed, Ending ending);

}  // namespace berth::test
