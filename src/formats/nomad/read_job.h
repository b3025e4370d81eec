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

/// The same for jobs as a server's API gives them, which are added to the roots of `rewritten`. Its source must be that
/// of the jobs' own document. None keeps a schedule or parameters.
void rewrite_running_jobs(std::span<const Value* const> jobs, Document& rewritten, Diagnostics& diagnostics);
/// The project that such a job becomes, before that is made DNS-safe.
[[nodiscard]] std::string project_of_job(std::string_view nomad_namespace, std::string_view id);

}  // namespace berth::nomad
