#pragma once

#include <filesystem>

#include "formats/document/source.h"
#include "model/scenario.h"

namespace berth {

class JobInputs;

/// Reads a scenario for `berth simulate`, and fails with all its problems. The files that it names are found from
/// `directory`.
[[nodiscard]] Result<Scenario> read_scenario(Source source, const std::filesystem::path& directory,
                                             std::vector<std::string>& warnings, JobInputs* inputs = nullptr);
[[nodiscard]] Result<Scenario> read_parsed_scenario(const Document& document, const std::filesystem::path& directory,
                                                    std::vector<std::string>& warnings, JobInputs* inputs = nullptr);

}  // namespace berth
