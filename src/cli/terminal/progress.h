#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace berth::cli {

/// A line on standard error that shows the progress of long work, and is erased when this is destroyed. It appears only
/// on a terminal, and only after 400 ms.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  [[nodiscard]] bool shows() const { return painter_.joinable(); }
  /// `share` is the fraction done. If it is negative, no bar is drawn.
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
