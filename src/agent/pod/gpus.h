#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace berth::agent {

constexpr const char* kGpuVariable = "CUDA_VISIBLE_DEVICES";

/// The devices that a node hands out: the first of those in the agent's own kGpuVariable, or else those from 0 up.
class Gpus {
 public:
  explicit Gpus(std::int64_t capacity);

  [[nodiscard]] bool any() const { return capacity_ > 0; }
  /// Empty where too few are free.
  [[nodiscard]] std::vector<std::string> choose(std::int64_t count, const std::set<std::string>& taken) const;

 private:
  std::int64_t capacity_;
  std::vector<std::string> devices_;
};

}  // namespace berth::agent
