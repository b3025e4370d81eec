#pragma once

#include <memory>
#include <optional>

#include "agent/drivers/driver.h"
#include "agent/records.h"

namespace berth::agent {

/// A pod's directory whose record is damaged or missing. Its program may well be running, so it is left alone until the
/// server has said whether it should be, and its record is then made anew.
class UnrecordedPod {
 public:
  /// Whether a driver has left a sign in the directory that it started a run.
  [[nodiscard]] static bool was_launched(const fs::path& dir);

  /// Holds the run, so that its driver does not remove it as a leftover. Destroy this before the run is adopted again.
  UnrecordedPod(fs::path dir, PodDriver& processes, PodDriver& containers);
  UnrecordedPod(const UnrecordedPod&) = delete;
  UnrecordedPod& operator=(const UnrecordedPod&) = delete;

  /// The record with which the run carries on under its order. None if the ports or GPUs that it was given are unknown.
  [[nodiscard]] std::optional<PodRecord> record_to_resume(const PodOrder& order) const;
  /// A record that is good only for stopping the run and removing the directory.
  [[nodiscard]] PodRecord record_to_stop(PodId id) const;

 private:
  fs::path dir_;
  bool is_container_;
  bool ended_ = false;
  std::unique_ptr<Run> run_;
};

}  // namespace berth::agent
