#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/resources.h"

namespace berth {

/// A request for more GPUs than this is only counted, and is given no devices.
constexpr std::int64_t kMostListedGpus = 1024;

/// Which of one node's GPUs are in use. Whole GPUs are also counted as a resource, and need not be listed here.
class GpuDevices {
 public:
  /// A device that holds shares.
  struct Shared {
    int device;
    /// In thousandths. Below 0 while room is held for a pod, and others have yet to make way.
    int free;
  };

  /// Takes the request `times` over, or gives it back. A share without a device is on whichever fits it best.
  void reserve(const Resources& request, std::span<const int> devices, int times);
  /// Works out `shared`, given how many devices are not taken whole.
  void settle(std::int64_t not_taken_whole);

  /// In order of device.
  [[nodiscard]] const std::vector<Shared>& shared() const { return shared_; }
  /// The lowest-numbered devices that no pod has been given.
  [[nodiscard]] std::vector<int> unused(std::int64_t count) const;
  /// The fullest shared device that has room for the share; or else an unused one, if `may_open`; or else the one with
  /// the most room, leaving aside the shares that have no device.
  [[nodiscard]] int best_fit(int share, bool may_open, std::int64_t capacity) const;

 private:
  struct Taken {
    int shares = 0;
    int whole = 0;
  };

  /// By device: the thousandths in shares, and the pods that have it whole.
  std::vector<Taken> taken_;
  /// The shares without a device, the largest first.
  std::vector<int> floating_;
  std::vector<Shared> shared_;
};

}  // namespace berth
