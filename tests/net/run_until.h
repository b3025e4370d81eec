#pragma once

#include <chrono>
#include <functional>

#include "net/loop.h"

namespace berth::net {

inline void run_for(Loop& loop, std::chrono::milliseconds span) {
  Timer timer(loop);
  timer.set(span, [&] { loop.stop(); });
  loop.run();
}

/// Runs the loop until the condition holds. Returns false if it does not in good time.
[[nodiscard]] inline bool run_until(Loop& loop, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    run_for(loop, std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace berth::net
