#include "placement/gpu_devices.h"

#include <algorithm>
#include <functional>

namespace berth {
namespace {

/// Null if none has room.
template <class Devices>
auto* fullest_with_room(Devices& devices, int share) {
  decltype(devices.data()) best = nullptr;
  for (auto& each : devices) {
    if (each.free >= share && (best == nullptr || each.free < best->free)) best = &each;
  }
  return best;
}

}  // namespace

void GpuDevices::reserve(const Resources& request, std::span<const int> devices, int times) {
  const auto share = static_cast<int>(request.gpu_share);
  for (const int device : devices) {
    if (device >= std::ssize(taken_)) taken_.resize(device + 1);
    (share > 0 ? taken_[device].shares : taken_[device].whole) += std::max(share, 1) * times;
  }
  if (share == 0 || !devices.empty()) return;
  const auto [first, last] = std::ranges::equal_range(floating_, share, std::greater());
  if (times > 0) floating_.insert(first, times, share);
  if (times < 0) floating_.erase(first, first + std::min<std::ptrdiff_t>(-times, last - first));
}

void GpuDevices::settle(std::int64_t not_taken_whole) {
  shared_.clear();
  for (int device = 0; device < std::ssize(taken_); ++device) {
    if (taken_[device].shares > 0) shared_.push_back({device, kWholeGpu - taken_[device].shares});
  }
  std::int64_t opened = 0;
  for (const int share : floating_) {
    Shared* device = fullest_with_room(shared_, share);
    if (device == nullptr && (std::ssize(shared_) < not_taken_whole || shared_.empty()))
      device = &shared_.emplace_back(Shared{unused(++opened).back(), kWholeGpu});
    (device != nullptr ? *device : *std::ranges::max_element(shared_, {}, &Shared::free)).free -= share;
  }
  if (opened > 0) std::ranges::sort(shared_, {}, &Shared::device);
}

std::vector<int> GpuDevices::unused(std::int64_t count) const {
  std::vector<int> devices;
  devices.reserve(count);
  for (int device = 0; std::ssize(devices) < count; ++device) {
    if (device >= std::ssize(taken_) || (taken_[device].shares == 0 && taken_[device].whole == 0))
      devices.push_back(device);
  }
  return devices;
}

int GpuDevices::best_fit(int share, bool may_open, std::int64_t capacity) const {
  if (const Shared* device = fullest_with_room(shared_, share)) return device->device;
  const int next = unused(1).front();
  if (may_open) return next;
  std::vector<Shared> given;
  for (int device = 0; device < std::ssize(taken_); ++device) {
    if (taken_[device].shares > 0) given.push_back({device, kWholeGpu - taken_[device].shares});
  }
  if (const Shared* device = fullest_with_room(given, share)) return device->device;
  return next < capacity || given.empty() ? next : std::ranges::max(given, {}, &Shared::free).device;
}

}  // namespace berth
