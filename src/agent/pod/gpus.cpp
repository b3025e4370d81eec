#include "agent/pod/gpus.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

#include "model/text.h"

namespace berth::agent {
namespace {

/// Bounds the work for a mistyped capacity.
constexpr std::int64_t kMostDevices = 1 << 16;

}  // namespace

std::vector<std::string> gpu_devices(std::int64_t capacity) {
  std::vector<std::string> devices;
  const char* visible = std::getenv(kGpuVariable);
  if (visible == nullptr) {
    for (std::int64_t i = 0; i < std::min(capacity, kMostDevices); ++i) devices.push_back(std::to_string(i));
    return devices;
  }
  for (const std::string& device : split(visible, ',')) {
    if (std::ssize(devices) < capacity && std::ranges::count(devices, device) == 0) devices.push_back(device);
  }
  if (std::ssize(devices) < capacity)
    spdlog::warn("this node offers {}, and {} names only {}", counted(capacity, "GPU"), kGpuVariable, devices.size());
  return devices;
}

}  // namespace berth::agent
