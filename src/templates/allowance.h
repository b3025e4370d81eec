#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace berth::templates {

constexpr std::size_t kMostSteps = 1'000'000;
constexpr std::size_t kMostBytes = std::size_t{16} << 20;
constexpr std::size_t kMostOutput = std::size_t{4} << 20;
constexpr std::size_t kMostInputs = 256;
/// For blocks and parentheses, for values, and for templates that call templates.
constexpr std::size_t kMostDepth = 64;
/// For blocks, parentheses and calls together, which would otherwise multiply on the stack.
constexpr std::size_t kMostTotalDepth = 256;

/// The exception for an error in a template. It is caught within `templates/` and becomes a message.
struct Fault {
  std::string cause;
  /// Where the thrower does not know it, the parser or the evaluator adds its own.
  std::optional<std::size_t> offset;
  /// Such a fault ends the rendering even while errors are being ignored.
  bool past_limit = false;
};

template <class... Args>
[[noreturn]] void fault(fmt::format_string<Args...> text, Args&&... args) {
  throw Fault{fmt::format(text, std::forward<Args>(args)...), std::nullopt};
}

template <class... Args>
[[noreturn]] void fault_at(std::size_t offset, fmt::format_string<Args...> text, Args&&... args) {
  throw Fault{fmt::format(text, std::forward<Args>(args)...), offset};
}

[[noreturn]] inline void past_limit(const char* cause) { throw Fault{cause, std::nullopt, true}; }
[[noreturn]] inline void too_deep() { past_limit("nested deeper than the limit of 64"); }

/// The steps and bytes that one rendering may spend. Callers charge it before they do the work.
class Allowance {
 public:
  void take_steps(std::size_t steps) {
    if (steps > kMostSteps - steps_) past_limit("takes more than the limit of 1,000,000 steps");
    steps_ += steps;
  }
  void take_bytes(std::size_t count, std::size_t size_of_each = 1) {
    if (size_of_each != 0 && count > (kMostBytes - bytes_) / size_of_each)
      past_limit("makes more than the limit of 16 MiB of intermediate text");
    bytes_ += count * size_of_each;
  }
  /// For one pass over a text.
  void take_reading(std::string_view text) { take_steps(1 + text.size() / 128); }

 private:
  std::size_t steps_ = 0;
  std::size_t bytes_ = 0;
};

/// Builds a text, and charges each piece before adding it.
class Writer {
 public:
  explicit Writer(Allowance& allowance) : allowance_(allowance) {}

  Writer& operator<<(std::string_view piece) {
    allowance_.take_bytes(piece.size());
    text_ += piece;
    return *this;
  }
  Writer& operator<<(char letter) { return repeat(letter, 1); }
  Writer& repeat(char letter, std::size_t count) {
    allowance_.take_bytes(count);
    text_.append(count, letter);
    return *this;
  }

  [[nodiscard]] Allowance& allowance() const { return allowance_; }
  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  Allowance& allowance_;
  std::string text_;
};

/// Counts one level of recursion for as long as it lives.
class Level {
 public:
  explicit Level(std::size_t& depth, std::size_t most = kMostDepth,
                 const char* cause = "nested deeper than the limit of 64")
      : depth_(depth) {
    if (depth_ >= most) past_limit(cause);
    ++depth_;
  }
  ~Level() { --depth_; }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

 private:
  std::size_t& depth_;
};

}  // namespace berth::templates
