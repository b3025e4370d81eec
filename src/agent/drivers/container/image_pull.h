#pragma once

#include <chrono>
#include <map>

#include "agent/drivers/container/engine.h"

namespace berth::agent {

/// One try at pulling an image. Destroying it gives the pull up.
class ImagePull final : public net::Pending {
 public:
  struct Handlers {
    /// Called at most every few seconds.
    std::function<void(const std::string& progress)> on_progress;
    /// May destroy the pull. The error is `Unavailable` where the engine went away.
    std::function<void(const Result<>&)> done;
  };

  ImagePull(const Engine& engine, std::string image, Handlers handlers);

 private:
  using Steady = std::chrono::steady_clock;

  struct Layer {
    Bytes received;
    Bytes size;
  };

  /// Returns whether the pull goes on.
  bool on_data(std::string_view piece);
  void report_progress();
  void restart_stall_timer();
  void finish(const Reply& reply);

  std::string image_;
  Handlers handlers_;
  std::string caveat_;
  std::string error_;
  api::Lines lines_;
  std::map<std::string, Layer> layers_;
  Steady::time_point reported_at_ = Steady::now();
  net::Timer stall_;
  std::unique_ptr<net::Pending> call_;
};

}  // namespace berth::agent
