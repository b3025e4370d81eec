#include "lifecycle/health.h"

#include <algorithm>
#include <utility>

#include "model/restart.h"

namespace berth::lifecycle {
namespace {

constexpr Duration kFirstProbe = 100ms;
/// The longest interval until the first pass, so that a move does not wait a whole interval for a pod that is ready.
constexpr Duration kEagerInterval = 1s;

}  // namespace

HealthJudge::HealthJudge(const PodRecord& pod, Time now)
    : check_(pod.order.pod->healthcheck), started_at_(pod.started_at.value_or(now)), has_passed_(pod.status.healthy) {}

HealthJudge::Step HealthJudge::begin() const {
  if (check_) return {.wait = kFirstProbe};
  return has_passed_ ? Step() : Step{.wait = kHealthyAfter};
}

HealthJudge::Step HealthJudge::on_timer() const {
  return check_ ? Step{.probe = true} : Step{.verdict = Verdict::Healthy};
}

HealthJudge::Step HealthJudge::on_passed() {
  failures_in_a_row_ = 0;
  const bool first_pass = !std::exchange(has_passed_, true);
  return {.verdict = first_pass ? Verdict::Healthy : Verdict::None, .wait = interval()};
}

HealthJudge::Step HealthJudge::on_failed(const std::string& cause, bool driver_available, Time now) {
  const bool still_starting = !has_passed_ && now - started_at_ < check_->start_period;
  failures_in_a_row_ = driver_available && !still_starting ? failures_in_a_row_ + 1 : 0;
  if (failures_in_a_row_ < std::max(check_->retries, 1)) return {.wait = interval()};
  return {.verdict = Verdict::Unhealthy, .reason = "failed its health check: " + cause};
}

Duration HealthJudge::interval() const {
  return has_passed_ ? check_->interval : std::min(check_->interval, kEagerInterval);
}

}  // namespace berth::lifecycle
