#pragma once

#include <chrono>
#include <functional>
#include <utility>

#include "net/loop.h"

namespace berth::net {

/// A timer for a deadline that is often postponed and seldom reached. Postponing or clearing it costs the loop nothing.
class Deadline {
 public:
  Deadline(Loop& loop, std::function<void()> action) : timer_(loop), action_(std::move(action)) {}

  void set(std::chrono::milliseconds delay) {
    due_ = Clock::now() + delay;
    if (due_ < alarm_) set_alarm();
  }
  void clear() { due_ = kNever; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  void set_alarm() {
    alarm_ = due_;
    if (due_ == kNever) return;
    timer_.set(std::chrono::ceil<std::chrono::milliseconds>(due_ - Clock::now()), [this] {
      if (Clock::now() < due_) return set_alarm();
      alarm_ = due_ = kNever;
      action_();
    });
  }

  Timer timer_;
  std::function<void()> action_;
  Clock::time_point due_ = kNever;
  Clock::time_point alarm_ = kNever;
};

}  // namespace berth::net
