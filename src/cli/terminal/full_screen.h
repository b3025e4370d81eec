#pragma once

#include <termios.h>

#include "model/time.h"

namespace berth::cli {

/// Switches the terminal to its alternate screen and reads single keys, and restores it when destroyed. It blocks the
/// signals that would end the program, so that the terminal is restored for those too.
class FullScreen {
 public:
  FullScreen();
  ~FullScreen();
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;

  /// Waits until the time is up, a key is pressed or the window is resized. Returns false if the user wants to quit.
  [[nodiscard]] bool wait(Duration span) const;

 private:
  termios before_{};
  bool has_keys_;
  int signals_ = -1;
};

}  // namespace berth::cli
