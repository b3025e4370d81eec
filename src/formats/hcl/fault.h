#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>

#include "model/limits.h"

namespace berth::hcl {

/// The exception for an error in an HCL file. It is caught within `formats/` and becomes a message.
struct Fault {
  /// 0 where the thrower does not know; the evaluator then gives the expression's.
  std::size_t offset = 0;
  std::string cause;
  /// Whether a limit was passed. Such a fault stops the reading, and HCL's `try` does not catch it.
  bool past_limit = false;
};

template <class... Args>
[[noreturn]] void fault(std::size_t offset, fmt::format_string<Args...> text, Args&&... args) {
  throw Fault{offset, fmt::format(text, std::forward<Args>(args)...)};
}

[[noreturn]] inline void too_deep(std::size_t offset) {
  throw Fault{offset, "nested deeper than the limit of 64", true};
}

/// A budget of steps and of bytes of text for one file, so that a small file cannot take unbounded time or memory.
/// Callers charge it before they do the work. It throws a Fault when it is spent.
class Allowance {
 public:
  Allowance() = default;
  /// With that many steps beyond the limit.
  explicit Allowance(std::size_t extra_steps) : most_steps_(limits::kHclSteps + extra_steps) {}

  void take_steps(std::size_t steps, std::size_t offset = 0) {
    steps_ += steps;
    if (steps_ > most_steps_) throw Fault{offset, "more than the limit of 4,000,000 steps to read and evaluate", true};
  }
  void take_bytes(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > limits::kHclTextBytes) throw Fault{0, "makes more than the limit of 128 MiB of text", true};
  }

 private:
  std::size_t most_steps_ = limits::kHclSteps;
  std::size_t steps_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace berth::hcl
