#pragma once

#include "formats/document/document.h"
#include "formats/foreign/diagnostics.h"
#include "formats/foreign/inputs.h"

namespace berth::nomad {

/// Whether a parsed JSON file is a job.
[[nodiscard]] bool is_job(const Document& document);

/// Replaces the document's roots with one deployment in Berth's own form for each group of its jobs. A document with no
/// roots is read as HCL. Errors, and whatever cannot be carried over, go to `diagnostics`; nothing is thrown.
void rewrite_job(Document& document, JobInputs& inputs, Diagnostics& diagnostics);

}  // namespace berth::nomad
