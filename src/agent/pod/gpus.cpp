#include "agent/pod/gpus.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

#include "model/text.h"
#include "os/directories.h"

namespace berth::agent {
namespace {

/// Bounds the work for a mistyped capacity.
constexpr std::int64_t kMostDevices = 1 << 16;

}  // namespace

std::vector<std::string> numbered_devices(std::int64_t count) {
  std::vector<std::string> devices(std::clamp<std::int64_t>(count, 0, kMostDevices));
  std::ranges::generate(devices, [next = 0]() mutable { return std::to_string(next++); });
  return devices;
}

std::int64_t count_gpus() {
  const std::int64_t listed = std::ssize(entries_of("/proc/driver/nvidia/gpus"));
  const char* visible = std::getenv(kGpuVariable);
  if (visible == nullptr) return listed;
  // CUDA stops at the first entry that is no device, so `-1` is the usual way to say none.
  const auto is_device = [](const std::string& entry) {
    return to_integer(entry) >= 0 || entry.starts_with("GPU-") || entry.starts_with("MIG-");
  };
  const std::vector<std::string> entries = split(visible, ',');
  return std::min<std::int64_t>(listed, std::ranges::find_if_not(entries, is_device) - entries.begin());
}

std::vector<std::string> gpu_devices(std::int64_t capacity) {
  const char* visible = std::getenv(kGpuVariable);
  if (visible == nullptr) return numbered_devices(capacity);
  std::vector<std::string> devices;
  for (const std::string& device : split(visible, ',')) {
    if (std::ssize(devices) < capacity && std::ranges::count(devices, device) == 0) devices.push_back(device);
  }
  if (std::ssize(devices) < capacity)
    spdlog::warn("this node offers {}, and {} names only {}", counted(capacity, "GPU"), kGpuVariable, devices.size());
  return devices;
}

}  // namespace berth::agent
