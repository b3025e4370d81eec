#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "model/names.h"
#include "model/quantity.h"

namespace berth {

/// The resources that are measured and scored. Countable ones, such as GPUs, only limit.
enum Dimension : std::uint8_t { kCpu, kMemory, kDisk, kNetwork };
template <>
inline constexpr auto kNames<Dimension> = names("cpu", "memory", "disk", "network");
inline constexpr std::array<Dimension, 4> kDimensions{kCpu, kMemory, kDisk, kNetwork};

/// As the capacity of disk or network: it never limits, and counts as wholly free.
constexpr std::int64_t kUndeclared = -1;

/// In thousandths.
constexpr int kWholeGpu = 1000;

struct Resources {
  Millicores cpu;
  Bytes memory;
  Bytes disk;
  BitsPerSecond network;
  std::map<std::string, std::int64_t> countable;
  /// In a request: thousandths of one GPU, in place of whole ones under `countable`.
  std::int64_t gpu_share = 0;

  [[nodiscard]] std::int64_t& operator[](Dimension dimension) { return amount(*this, dimension); }
  [[nodiscard]] std::int64_t operator[](Dimension dimension) const { return amount(*this, dimension); }
  [[nodiscard]] std::int64_t count(const std::string& name) const;
  /// Whole GPUs and shares together, in thousandths.
  [[nodiscard]] std::int64_t gpu_milli() const {
    return countable.empty() ? gpu_share : count("gpu") * kWholeGpu + gpu_share;
  }
  /// Adds `times` the other's amounts; a negative number takes them away.
  void add(const Resources& other, std::int64_t times = 1);
  bool operator==(const Resources&) const = default;

 private:
  template <class Self>
  static auto amount(Self& self, Dimension dimension) -> decltype((self.cpu.value)) {
    switch (dimension) {
      case kCpu: return self.cpu.value;
      case kMemory: return self.memory.value;
      case kDisk: return self.disk.value;
      default: return self.network.value;
    }
  }
};

/// An amount in the unit of its dimension, for reading.
[[nodiscard]] std::string describe(Dimension dimension, std::int64_t amount);

/// Thousandths of a GPU as a number of GPUs, such as `2` or `0.25`.
[[nodiscard]] std::string spell_gpus(std::int64_t thousandths);
/// The inverse, for any number of GPUs up to 1,000,000,000.
[[nodiscard]] Result<std::int64_t> parse_gpus(std::string_view text);

/// 0 where there is no capacity, or it is undeclared.
[[nodiscard]] inline double share_of(std::int64_t taken, std::int64_t capacity) {
  return capacity > 0 ? static_cast<double>(taken) / static_cast<double>(capacity) : 0.0;
}

/// The larger of `taken / capacity` for CPU and for memory.
[[nodiscard]] double utilisation(const Resources& taken, const Resources& capacity);

}  // namespace berth
