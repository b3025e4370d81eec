#include "cli/terminal/progress.h"

#include "cli/terminal/terminal.h"
#include "model/text.h"
#include "model/time.h"

namespace berth::cli {

ProgressLine::ProgressLine() {
  if (!is_terminal(stderr)) return;
  std::ignore = std::fflush(stdout);
  painter_ = std::thread([this] { paint(); });
}

ProgressLine::~ProgressLine() {
  if (!shows()) return;
  {
    const std::lock_guard lock(mutex_);
    over_ = true;
  }
  ended_.notify_one();
  painter_.join();
}

void ProgressLine::set(std::string text, double share) {
  const std::lock_guard lock(mutex_);
  text_ = std::move(text);
  share_ = share;
}

void ProgressLine::paint() {
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  bool painted = false;
  while (!ended_.wait_for(lock, painted ? 100ms : 400ms, [this] { return over_; })) {
    const std::string line = fmt::format("{}{} ({})", share_ < 0 ? "" : bar(share_, 20) + ' ', printable(text_),
                                         age((std::chrono::steady_clock::now() - start) / 1s));
    fmt::print(stderr, "\r\x1b[K{}", clipped(line, screen_of(stderr).columns - 1));
    painted = true;
  }
  if (painted) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace berth::cli
