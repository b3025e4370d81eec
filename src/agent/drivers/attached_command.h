#pragma once

#include <functional>
#include <string_view>

#include "model/result.h"

namespace berth::agent {

/// A command that a user runs inside a pod, with its input and output. Destroying it kills the command.
class AttachedCommand {
 public:
  /// They are called from the loop, and only `on_end` may destroy the command.
  struct Events {
    std::function<void(std::string_view bytes)> on_output;
    std::function<void(std::string_view bytes)> on_errors;
    /// So many more bytes of the input have been passed on.
    std::function<void(std::size_t bytes)> on_input_taken;
    /// After all the output: the exit status as a shell gives it, or why there is none.
    std::function<void(const Result<int>& status)> on_end;
  };

  virtual ~AttachedCommand() = default;

  virtual void write(std::string_view input) = 0;
  virtual void close_input() = 0;
  /// For a command that has a terminal.
  virtual void resize(int rows, int columns) = 0;
  /// While it is paused, no output is read.
  virtual void set_paused(bool paused) = 0;
};

/// What a terminal takes for the end of its input.
constexpr std::string_view kEndOfInput = "\x04";

}  // namespace berth::agent
