#include "agent/artifacts/fetch_control.h"

namespace berth::agent {
namespace {

constexpr Duration kArtifactReportEvery = 3s;

}  // namespace

Result<> FetchControl::check() const {
  if (abandoned_) return fail(ErrorCode::Unavailable, "it was given up");
  const Steady::time_point now = Steady::now();
  if (now - started_ > limits_.time) return invalid("it took longer than the limit of {}", spell(limits_.time));
  if (now - advanced_ > limits_.without_progress)
    return invalid("it made no progress for the limit of {}", spell(limits_.without_progress));
  return {};
}

Result<> FetchControl::check_downloaded(Bytes size) const {
  if (size > limits_.downloaded) return invalid("it is larger than the limit of {}", describe(limits_.downloaded));
  return {};
}

Result<> FetchControl::check_unpacked(Bytes size, std::int64_t files) const {
  if (size > limits_.unpacked) return invalid("it unpacks to more than the limit of {}", describe(limits_.unpacked));
  if (files > limits_.files) return invalid("it unpacks to more than the limit of {} files", limits_.files);
  return {};
}

void FetchControl::advance(std::string_view activity, Bytes done, Bytes total) {
  advanced_ = Steady::now();
  if (reported_ && advanced_ - *reported_ < kArtifactReportEvery) return;
  reported_ = advanced_;
  std::string text = fmt::format("{} {}", activity, shown_);
  if (total.value > 0)
    text += fmt::format(": {}% of {}", done.value * 100 / total.value, describe(total));
  else if (done.value > 0)
    text += ": " + describe(done);
  on_progress_(text);
}

void FetchControl::abandon() {
  abandoned_ = true;
  const std::lock_guard wait_for_step(step_mutex_);
}

}  // namespace berth::agent
