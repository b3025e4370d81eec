#pragma once

#include <algorithm>
#include <utility>

#include "agent/drivers/driver.h"

namespace berth::agent {

/// Turns rare readings of a container's counters into counters that advance evenly, at the rate between the last two
/// readings. Whoever samples them more often than they are read then sees that rate, and not bursts.
class Meter {
 public:
  explicit Meter(Time started_at) : read_at_(started_at) {}

  void record(const Consumption& reading, Time at) {
    if (at <= read_at_) return;
    advance(at);
    const double span = seconds(at - std::exchange(read_at_, at));
    cores_ = std::max(0.0, seconds(reading.cpu_time - reading_.cpu_time) / span);
    bytes_a_second_ = std::max(0.0, static_cast<double>(reading.traffic.value - reading_.traffic.value) / span);
    reading_ = reading;
  }

  [[nodiscard]] Consumption show(Time at) {
    advance(at);
    return {std::chrono::round<Duration>(std::chrono::duration<double>(cpu_seconds_)),
            reading_.memory,
            {static_cast<std::int64_t>(bytes_)}};
  }

 private:
  void advance(Time to) {
    const double span = std::max(0.0, seconds(to - std::exchange(shown_at_, to)));
    cpu_seconds_ += cores_ * span;
    bytes_ += bytes_a_second_ * span;
  }

  Consumption reading_;
  Time read_at_;
  Time shown_at_;
  double cores_ = 0;
  double bytes_a_second_ = 0;
  double cpu_seconds_ = 0;
  double bytes_ = 0;
};

}  // namespace berth::agent
