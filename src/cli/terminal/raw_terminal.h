#pragma once

#include <termios.h>
#include <unistd.h>

#include <optional>

namespace berth::cli {

/// While this exists, the terminal on standard input passes on every key as it is typed, Ctrl-C too, and echoes none.
class RawTerminal {
 public:
  RawTerminal() {
    termios settings{};
    if (tcgetattr(STDIN_FILENO, &settings) != 0) return;
    before_ = settings;
    cfmakeraw(&settings);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &settings);
  }
  ~RawTerminal() {
    if (before_) tcsetattr(STDIN_FILENO, TCSADRAIN, &*before_);
  }
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;

 private:
  std::optional<termios> before_;
};

}  // namespace berth::cli
