#pragma once

#include "formats/document/document.h"
#include "formats/hcl/datum.h"

namespace berth::nomad {

/// Whether the value is a job in the JSON of Nomad's API, with or without `{"Job": ...}` around it.
[[nodiscard]] bool is_api_form(const Value& root);
/// The job, with the keys that it has in HCL.
[[nodiscard]] hcl::Datum from_api_form(const Value& root);

}  // namespace berth::nomad
