#pragma once

#include <optional>
#include <string>
#include <string_view>

// Keys, hashes and boxes are all hexadecimal text.
namespace berth {

constexpr std::size_t kKeyBytes = 32;

/// That many random bytes.
[[nodiscard]] std::string random_hex(std::size_t bytes);
[[nodiscard]] std::string sha256(std::string_view text);
/// In a time that does not tell where they differ.
[[nodiscard]] bool same_secret(std::string_view a, std::string_view b);

[[nodiscard]] bool is_key(const std::string& text);
/// Encrypts with AES-256-GCM. The box opens only under the same `label`.
[[nodiscard]] std::string seal(const std::string& key, std::string_view label, std::string_view text);
/// None where the key or the label is wrong, or the box was changed.
[[nodiscard]] std::optional<std::string> unseal(const std::string& key, std::string_view label, const std::string& box);

}  // namespace berth
