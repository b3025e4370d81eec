#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace berth::cli {

/// A line on standard error that tells how far long work has come, and is rubbed out at the end. It shows only on a
/// terminal, and only once the work has lasted a moment.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  [[nodiscard]] bool shows() const { return painter_.joinable(); }
  /// A share below 0 is not known.
  void set(std::string text, double share = -1);

 private:
  void paint();

  std::mutex mutex_;
  std::condition_variable ended_;
  bool over_ = false;
  std::string text_;
  double share_ = -1;
  std::thread painter_;
};

}  // namespace berth::cli
