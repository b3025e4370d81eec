#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "model/resources.h"

namespace berth {

/// The resources that projects share out.
inline constexpr auto kSharedResources = names("cpu", "memory", "gpu");
constexpr std::size_t kGpu = 2;
/// Millicores, bytes and thousandths of a GPU.
using Amounts = std::array<std::int64_t, kSharedResources.size()>;

[[nodiscard]] inline Amounts amounts_of(const Resources& resources, std::int64_t times = 1) {
  return {resources.cpu.value * times, resources.memory.value * times, resources.gpu_milli() * times};
}

inline void add_to(Amounts& sum, const Amounts& more, std::int64_t times = 1) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += more[i] * times;
}

/// `resource` is a position in kSharedResources. Parsing the text gives the amount back.
[[nodiscard]] std::string spell_amount(std::size_t resource, std::int64_t amount);

/// What a project has been given. Amounts are by the names in kSharedResources.
struct ProjectPolicy {
  /// Unset is 1.
  std::optional<double> weight;
  /// The most that its pods may reserve.
  std::map<std::string, std::int64_t> quota;
  /// What it may take back from other projects, and what they cannot take from it.
  std::map<std::string, std::int64_t> guarantee;

  bool operator==(const ProjectPolicy&) const = default;
};

using Projects = std::map<std::string, ProjectPolicy, std::less<>>;
constexpr std::size_t kMostProjectPolicies = 1000;

/// Each key of a policy, such as `quota.gpu`.
inline constexpr auto kProjectKeys =
    names("weight", "quota.cpu", "quota.memory", "quota.gpu", "guarantee.cpu", "guarantee.memory", "guarantee.gpu");
constexpr std::string_view kNotSet = "none";

/// `key` is one of kProjectKeys. The text may be kNotSet.
[[nodiscard]] std::string policy_value(const ProjectPolicy& policy, std::string_view key);
Result<> set_policy_value(ProjectPolicy& policy, std::string_view key, std::string_view text);

}  // namespace berth
