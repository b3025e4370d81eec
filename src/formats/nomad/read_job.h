#pragma once

#include "formats/document/document.h"
#include "formats/nomad/inputs.h"
#include "formats/nomad/notes.h"

namespace berth::nomad {

/// Whether a parsed JSON file is a job.
[[nodiscard]] bool is_job(const Document& document);

/// Gives the document, in place of the values that it has, a root for each group of its jobs: a deployment in Berth's
/// own form. A document with no values is read as HCL. What cannot be carried over goes in the notes.
void rewrite_job(Document& document, JobInputs& inputs, Notes& notes);

}  // namespace berth::nomad
