#include "cli/options/common_options.h"

#include "cli/environment.h"
#include "model/text.h"

namespace berth::cli {

Result<Kernel> chosen_kernel() {
  const std::string choice = lower(environment("BERTH_SIMD"));
  if (choice == "scalar") return Kernel::scalar();
  if (choice.empty() || choice == "auto") return Kernel::vector();
  return invalid("BERTH_SIMD: must be scalar or auto, not {}", quote(choice));
}

Result<std::uint64_t> chosen_seed(const Arguments& arguments) {
  const auto seed = to_integer(arguments.get("--seed", "0"));
  if (!seed || *seed < 0)
    return invalid("--seed: must be a whole number from 0 up, not {}", quote(arguments.get("--seed")));
  return *seed;
}

Result<Config> config_from(const Settings& settings, const std::string& origin, const Config& base) {
  auto config = with_file(base, {}, settings);
  if (!config) return invalid("{}: {}", origin, config.error().message);
  return config;
}

Result<std::pair<std::string, std::string>> parse_pair(std::string_view text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string_view::npos || sign == 0) return invalid("{} is not of the form KEY=VALUE", quote(text));
  return std::pair(std::string(text.substr(0, sign)), std::string(text.substr(sign + 1)));
}

}  // namespace berth::cli
