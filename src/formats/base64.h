#pragma once

#include <string>
#include <string_view>

namespace berth {

[[nodiscard]] std::string to_base64(std::string_view bytes);
/// Empty where it is not base64.
[[nodiscard]] std::string from_base64(std::string_view text);

}  // namespace berth
