#pragma once

#include <chrono>
#include <map>

#include "agent/drivers/container/engine.h"
#include "agent/drivers/container/pulled_images.h"
#include "agent/drivers/container/registry.h"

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

  /// `login` is `USER:PASSWORD`, or empty for the node's own.
  ImagePull(const Engine& engine, PulledImages& pulled, std::string image, const std::string& login, Handlers handlers);

 private:
  using Steady = std::chrono::steady_clock;

  struct Layer {
    Bytes received;
    Bytes size;
  };

  void ask_helper();
  void download();
  void on_downloaded(const Reply& reply);
  /// Returns whether the pull goes on.
  bool on_data(std::string_view piece);
  void report_progress();
  void restart_stall_timer();
  void finish(const Reply& reply);

  const Engine& engine_;
  PulledImages& pulled_;
  std::string image_;
  Handlers handlers_;
  RegistryLogin login_;
  /// The images that the engine had before, if it said.
  std::optional<std::set<std::string>> ids_before_;
  std::string error_;
  api::Lines lines_;
  std::map<std::string, Layer> layers_;
  Steady::time_point reported_at_ = Steady::now();
  net::Timer stall_;
  std::unique_ptr<net::Pending> helper_;
  std::unique_ptr<net::Pending> call_;
};

}  // namespace berth::agent
