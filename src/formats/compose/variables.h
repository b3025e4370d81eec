#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/hcl/fault.h"

// Compose's `${NAME}`, its files of variables, and its way of splitting a command. Each throws hcl::Fault on an error.
namespace berth::compose {

using Variables = std::map<std::string, std::string>;

struct Interpolator {
  std::function<std::optional<std::string>(const std::string& name)> value_of;
  /// Is told of a variable that is used, and has neither a value nor a default.
  std::function<void(const std::string& name)> on_unset;
  hcl::Allowance& allowance;

  [[nodiscard]] std::string operator()(std::string_view text) const;
};

/// A `.env` file or an `env_file`. Its values may refer to those of `outer`, and then to its own earlier ones. The
/// cause of a fault starts with the line. A raw file has no quotes, comments after a value or references.
[[nodiscard]] Variables parse_env_file(std::string_view text, const Interpolator& outer, bool is_raw = false);

/// Splits as a shell does, with quotes and backslashes, and expands nothing.
[[nodiscard]] std::vector<std::string> split_command(std::string_view text);

}  // namespace berth::compose
