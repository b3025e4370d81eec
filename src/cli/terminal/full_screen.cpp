#include "cli/terminal/full_screen.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <tuple>

namespace berth::cli {

FullScreen::FullScreen() : has_keys_(tcgetattr(STDIN_FILENO, &before_) == 0) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  signals_ = signalfd(-1, &signals, SFD_CLOEXEC);
  termios raw = before_;
  raw.c_lflag &= ~(ICANON | ECHO);
  if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  fmt::print("\x1b[?1049h\x1b[?25l");  // The alternate screen, with no cursor.
}

FullScreen::~FullScreen() {
  fmt::print("\x1b[?25h\x1b[?1049l");
  if (has_keys_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &before_);
  close(signals_);
}

bool FullScreen::wait(Duration span) const {
  std::ignore = std::fflush(stdout);
  std::array<pollfd, 2> sources{{{signals_, POLLIN, 0}, {has_keys_ ? STDIN_FILENO : -1, POLLIN, 0}}};
  if (::poll(sources.data(), sources.size(), static_cast<int>(std::min<Duration>(span, 24h).count())) <= 0) return true;
  if (signalfd_siginfo signal{}; sources[0].revents != 0)
    return read(signals_, &signal, sizeof signal) > 0 && (signal.ssi_signo == SIGWINCH || signal.ssi_signo == SIGTSTP);
  char key = 0;
  return read(STDIN_FILENO, &key, 1) > 0 && key != 'q';
}

}  // namespace berth::cli
