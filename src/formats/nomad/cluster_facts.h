#pragma once

#include "formats/nomad/stanza.h"

namespace berth::nomad {

/// What a snapshot's nodes say that bears on how a job is read.
struct ClusterFacts {
  /// On average over the cores. 0 is unknown.
  std::int64_t megahertz_of_a_core = 0;
  bool lists_drivers = false;
};

/// The project that a job of a snapshot becomes.
[[nodiscard]] std::string project_of_job(std::string_view nomad_namespace, std::string_view id);

/// The job as that cluster would take it: named after its namespace too, with `cores` in MHz, and with each task kept
/// to the nodes that have its driver.
[[nodiscard]] Stanza as_part_of(const ClusterFacts& cluster, const Stanza& job);

}  // namespace berth::nomad
