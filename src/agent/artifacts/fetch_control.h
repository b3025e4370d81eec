#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "model/quantity.h"

namespace berth::agent {

struct ArtifactLimits {
  Bytes downloaded{std::int64_t{10} << 30};
  Bytes unpacked{std::int64_t{20} << 30};
  std::int64_t files = 200'000;
  Duration time = 30min;
  Duration without_progress = 2min;
};

/// The limits, the progress and the cancellation of one fetch. Only `abandon` is for another thread than the fetch's.
class FetchControl {
 public:
  /// How long a fetch may wait before it calls `check` again.
  static constexpr Duration kCheckEvery = 100ms;

  FetchControl(std::string shown, std::function<void(const std::string&)> on_progress, ArtifactLimits limits = {})
      : shown_(std::move(shown)), on_progress_(std::move(on_progress)), limits_(limits) {}

  [[nodiscard]] const ArtifactLimits& limits() const { return limits_; }
  /// Fails once the fetch has been given up, or has passed a limit on time.
  [[nodiscard]] Result<> check() const;
  /// Fails past the limit on what is downloaded.
  [[nodiscard]] Result<> check_downloaded(Bytes size) const;
  /// Fails past a limit on what is unpacked.
  [[nodiscard]] Result<> check_unpacked(Bytes size, std::int64_t files) const;
  /// Notes progress, and reports it unless the last report was too recent. A size of zero is one that is not known.
  void advance(std::string_view activity, Bytes done, Bytes total = {});

  /// Runs a short step that changes the pod's directory, unless `check` fails.
  template <class Step>
  [[nodiscard]] auto guarded(const Step& step) -> decltype(step()) {
    const std::lock_guard lock(step_mutex_);
    if (const Result<> going = check(); !going) return propagate(going);
    return step();
  }
  /// When this returns, no guarded step is running and none will, so that the pod's directory can be removed.
  void abandon();

 private:
  using Steady = std::chrono::steady_clock;

  std::string shown_;
  std::function<void(const std::string&)> on_progress_;
  ArtifactLimits limits_;
  Steady::time_point started_ = Steady::now();
  Steady::time_point advanced_ = started_;
  std::optional<Steady::time_point> reported_;
  std::atomic<bool> abandoned_ = false;
  std::mutex step_mutex_;
};

}  // namespace berth::agent
