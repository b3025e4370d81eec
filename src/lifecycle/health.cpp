#include "lifecycle/health.h"

#include <algorithm>
#include <utility>

#include "model/check_words.h"
#include "model/restart.h"

namespace berth::lifecycle {
namespace {

constexpr Duration kFirstProbe = 100ms;
/// The longest interval until the first pass, and from a pass to the check that confirms it, so that a move does not
/// wait a whole interval for a pod that is ready.
constexpr Duration kEagerInterval = 1s;

}  // namespace

HealthJudge::HealthJudge(const PodRecord& pod, std::optional<HealthCheck> check, Time now)
    : check_(std::move(check)),
      started_at_(pod.started_at.value_or(now)),
      has_passed_(pod.status.healthy),
      unconfirmed_(pod.status.unconfirmed) {}

HealthJudge::Step HealthJudge::begin() const {
  if (check_) return {.wait = kFirstProbe};
  return has_passed_ ? Step() : Step{.wait = kHealthyAfter};
}

HealthJudge::Step HealthJudge::on_timer() const {
  return check_ ? Step{.probe = true} : Step{.verdict = Verdict::Healthy};
}

HealthJudge::Step HealthJudge::on_passed() {
  failures_in_a_row_ = 0;
  unpassed_.clear();
  const bool second_in_a_row = std::exchange(passed_last_, true);
  if (!std::exchange(has_passed_, true)) {
    unconfirmed_ = true;
    return {.verdict = Verdict::FirstPass, .wait = interval()};
  }
  const bool confirms = second_in_a_row && std::exchange(unconfirmed_, false);
  return {.verdict = confirms ? Verdict::Confirmed : Verdict::None, .wait = interval()};
}

HealthJudge::Step HealthJudge::on_failed(const std::string& cause, bool driver_available, Time now) {
  const bool still_starting = !has_passed_ && now - started_at_ < check_->start_period;
  const bool counts = driver_available && !still_starting;
  failures_in_a_row_ = counts ? failures_in_a_row_ + 1 : 0;
  passed_last_ = false;
  if (failures_in_a_row_ >= std::max(check_->retries, 1))
    return {.verdict = Verdict::Unhealthy, .reason = "failed its health check: " + cause};
  if (!has_passed_) {
    unpassed_ = describe_unpassed(*check_, cause);
    return {.verdict = Verdict::NotReady, .wait = interval()};
  }
  if (!counts) return {.wait = interval()};
  unconfirmed_ = true;
  return {.verdict = Verdict::CheckFailed, .wait = interval()};
}

Duration HealthJudge::interval() const {
  // Never eager after a healthy run's failure, or a short stall would use up its `retries`.
  const bool eager = !has_passed_ || (unconfirmed_ && passed_last_);
  return eager ? std::min(check_->interval, kEagerInterval) : check_->interval;
}

}  // namespace berth::lifecycle
