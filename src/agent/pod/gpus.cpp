#include "agent/pod/gpus.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

#include "model/text.h"

namespace berth::agent {
namespace {

/// Bounds the work for a capacity that is a slip of the hand.
constexpr std::int64_t kMostDevices = 1 << 16;

}  // namespace

Gpus::Gpus(std::int64_t capacity) : capacity_(capacity) {
  const char* visible = std::getenv(kGpuVariable);
  if (visible == nullptr) {
    for (std::int64_t i = 0; i < std::min(capacity, kMostDevices); ++i) devices_.push_back(std::to_string(i));
    return;
  }
  for (const std::string& device : split(visible, ',')) {
    if (std::ssize(devices_) < capacity && std::ranges::count(devices_, device) == 0) devices_.push_back(device);
  }
  if (std::ssize(devices_) < capacity)
    spdlog::warn("this node offers {}, and {} names only {}", counted(capacity, "GPU"), kGpuVariable, devices_.size());
}

std::vector<std::string> Gpus::choose(std::int64_t count, const std::set<std::string>& taken) const {
  std::vector<std::string> chosen;
  for (const std::string& device : devices_) {
    if (!taken.contains(device)) chosen.push_back(device);
    if (std::ssize(chosen) == count) return chosen;
  }
  return {};
}

}  // namespace berth::agent
