#pragma once

#include "formats/document/document.h"
#include "formats/foreign/diagnostics.h"
#include "formats/foreign/inputs.h"
#include "formats/nomad/cluster_facts.h"

namespace berth::nomad {

/// Whether a parsed JSON file is a job.
[[nodiscard]] bool is_job(const Document& document);

/// Replaces the document's roots with one deployment in Berth's own form for each group of its jobs. A document with no
/// roots is read as HCL. Errors, and whatever cannot be carried over, go to `diagnostics`; nothing is thrown.
/// `cluster` is that of the snapshot on which the jobs are tried, if any.
void rewrite_job(Document& document, JobInputs& inputs, const std::optional<ClusterFacts>& cluster,
                 Diagnostics& diagnostics);

/// The same for jobs as a server's API gives them, which are added to the roots of `rewritten`. Its source must be that
/// of the jobs' own document. None keeps a schedule or parameters.
void rewrite_running_jobs(std::span<const Value* const> jobs, const ClusterFacts& cluster, Document& rewritten,
                          Diagnostics& diagnostics);

}  // namespace berth::nomad
