#pragma once

#include <cstddef>
#include <cstdint>

/// Past any of these, input is refused with a message that names the limit.
namespace berth::limits {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;
constexpr std::size_t kJsonOrCsvBytes = 256 * kMebibyte;
constexpr std::size_t kYamlBytes = 16 * kMebibyte;
/// The steps allowed for reading and evaluating one HCL file. As many again are allowed for making its deployments.
constexpr std::size_t kHclSteps = 4'000'000;
constexpr std::size_t kHclTextBytes = 128 * kMebibyte;
constexpr std::size_t kRequestBytes = 16 * kMebibyte;
constexpr std::size_t kDepth = 64;
constexpr std::size_t kValues = 10'000'000;
constexpr int kNodes = 1'000'000;
constexpr int kReplicas = 10'000'000;
constexpr std::size_t kRulesOfAKind = 64;
/// 1 PiB. Every quantity is therefore exact as a double, which the vector path relies on.
constexpr std::int64_t kQuantity = std::int64_t{1} << 50;

}  // namespace berth::limits
