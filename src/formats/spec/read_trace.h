#pragma once

#include "formats/document/source.h"
#include "model/scenario.h"

namespace berth {

/// Reads a CSV of deployments that also says when each arrives and how long it runs. Each becomes a batch that the
/// scenario deploys at its time, counted from the first.
[[nodiscard]] Result<> read_trace(Source source, Scenario& scenario, std::vector<std::string>& warnings);

}  // namespace berth
