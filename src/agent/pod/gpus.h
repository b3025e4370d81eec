#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace berth::agent {

constexpr const char* kGpuVariable = "CUDA_VISIBLE_DEVICES";

/// "0", "1" and so on.
[[nodiscard]] std::vector<std::string> numbered_devices(std::int64_t count);
/// How many GPUs NVIDIA's driver lists, or as many as the agent's own kGpuVariable names if those are fewer.
[[nodiscard]] std::int64_t count_gpus();

/// The devices of a node that offers `capacity` GPUs: the first that many in the agent's own kGpuVariable, or, if that
/// is not set, the numbers from 0 up. Logs a warning if the variable names too few.
[[nodiscard]] std::vector<std::string> gpu_devices(std::int64_t capacity);

}  // namespace berth::agent
