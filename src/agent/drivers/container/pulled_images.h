#pragma once

#include <functional>
#include <set>

#include "agent/drivers/container/engine.h"
#include "agent/drivers/container/records.h"
#include "os/directories.h"

namespace berth::agent {

/// Remembers the images that this agent has brought to the engine. While the engine's disk is over its limit, it
/// removes those that no pod names, oldest first. It never forces that, so the engine keeps any that a container uses
/// or that someone has given another tag.
class PulledImages {
 public:
  /// A file that is missing or damaged is an empty list.
  PulledImages(const Engine& engine, fs::path file, std::function<bool(const std::string& image)> has_pod_of);

  /// After a pull of `name`. An image that was there before, and is not listed already, is somebody else's.
  void note_pull(const std::string& name, const std::string& id, bool was_there);

 private:
  void check_after(Duration pause);
  void check();
  void inspect(const PulledImage& image);
  void remove(const PulledImage& image);
  /// `is_gone` means that it is no longer Berth's to remove.
  void conclude(const PulledImage& image, bool is_gone);
  [[nodiscard]] bool disk_is_short() const;
  void save() const;

  const Engine& engine_;
  fs::path file_;
  std::function<bool(const std::string& image)> has_pod_of_;
  PulledImageList list_;
  /// Where the engine keeps its images, once it has said.
  std::optional<fs::path> engine_root_;
  /// The handles that the engine has refused to remove, since every other was last tried.
  std::set<std::string> refused_;
  net::Timer timer_;
  std::unique_ptr<net::Pending> call_;
};

}  // namespace berth::agent
