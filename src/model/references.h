#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace berth {

/// The text with each `${name}` replaced by what `lookup` gives for the name. Where it gives nothing, the reference
/// stays. What is put in is not looked at again.
[[nodiscard]] std::string fill_references(std::string_view text,
                                          const std::function<std::optional<std::string>(const std::string&)>& lookup);

constexpr std::string_view kNodeAddress = "node.address";

/// The label that a reference such as `meta.rack` means, or kNodeAddress. Empty where it means neither.
[[nodiscard]] std::string node_fact(const std::string& name);

/// A label's value as the reference gives it. `attr.cpu.arch` is spelled as Go and Nomad do, such as `amd64`.
[[nodiscard]] std::string as_referenced(const std::string& name, const std::string& value);

}  // namespace berth
