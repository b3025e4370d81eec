#pragma once

#include <string>
#include <string_view>

// A token as users hold it is `berth_ROLE_FINGERPRINT_SECRET`. The fingerprint is that of the server's TLS key, and may
// be left out.
namespace berth {

/// In hexadecimal digits.
constexpr std::size_t kTokenSecretLength = 48;

[[nodiscard]] bool has_shape_of_token(std::string_view token);
/// Empty where the token carries none.
[[nodiscard]] std::string_view fingerprint_in(std::string_view token);
[[nodiscard]] std::string with_fingerprint(std::string token, std::string_view fingerprint);
[[nodiscard]] std::string without_fingerprint(std::string_view token);

}  // namespace berth
