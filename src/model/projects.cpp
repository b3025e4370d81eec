#include "model/projects.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace berth {
namespace {

std::size_t resource_in(std::string_view key) {
  return std::ranges::find(kSharedResources, key.substr(key.find('.') + 1)) - kSharedResources.begin();
}

Result<std::int64_t> parse_shared_amount(std::size_t resource, std::string_view text) {
  if (resource == kGpu) return parse_gpus(text);
  return resource == kCpu ? parse_cpu(text).map([](Millicores cpu) { return cpu.value; })
                          : parse_size(text).map([](Bytes size) { return size.value; });
}

}  // namespace

std::string spell_amount(std::size_t resource, std::int64_t amount) {
  return resource == kGpu ? spell_gpus(amount) : resource == kCpu ? spell(Millicores{amount}) : spell(Bytes{amount});
}

std::string policy_value(const ProjectPolicy& policy, std::string_view key) {
  if (key == "weight") return policy.weight ? fmt::to_string(*policy.weight) : std::string(kNotSet);
  const auto& amounts = key.starts_with("quota") ? policy.quota : policy.guarantee;
  const auto found = amounts.find(std::string(kSharedResources.at(resource_in(key))));
  return found == amounts.end() ? std::string(kNotSet) : spell_amount(resource_in(key), found->second);
}

Result<> set_policy_value(ProjectPolicy& policy, std::string_view key, std::string_view text) {
  if (key == "weight") {
    const std::optional<double> weight = to_number(text);
    if (text != kNotSet && !(weight >= 0.01 && weight <= 1000))
      return invalid("must be a number from 0.01 to 1000, not {}", quote(text));
    policy.weight = weight;
    return {};
  }
  auto& amounts = key.starts_with("quota") ? policy.quota : policy.guarantee;
  const std::string resource(kSharedResources.at(resource_in(key)));
  if (text != kNotSet)
    return parse_shared_amount(resource_in(key), text).map([&](std::int64_t amount) { amounts[resource] = amount; });
  amounts.erase(resource);
  return {};
}

}  // namespace berth
