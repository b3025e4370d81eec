#pragma once

#include "formats/document/document.h"
#include "formats/hcl/datum.h"

namespace berth::nomad {

/// Whether it is a job as Nomad's API has it, with or without `{"Job": ...}` around it.
[[nodiscard]] bool is_api_form(const Value& root);
/// The job, with the keys that it has in HCL.
[[nodiscard]] hcl::Datum from_api_form(const Value& root);

}  // namespace berth::nomad
