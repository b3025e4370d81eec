#pragma once

#include <optional>
#include <string>
#include <string_view>

// Keys, hashes and ciphertexts are all passed as hexadecimal text. A failure inside OpenSSL throws.
namespace berth {

constexpr std::size_t kKeyBytes = 32;

/// That many bytes from a secure generator.
[[nodiscard]] std::string random_hex(std::size_t bytes);
[[nodiscard]] std::string sha256(std::string_view text);
/// Compares in constant time, so that timing does not reveal where the two differ.
[[nodiscard]] bool same_secret(std::string_view a, std::string_view b);

[[nodiscard]] bool is_key(const std::string& text);
/// Encrypts with AES-256-GCM. The result decrypts only with the same `label`.
[[nodiscard]] std::string seal(const std::string& key, std::string_view label, std::string_view text);
/// Decrypts. None if the key or the label is wrong, or the ciphertext was altered.
[[nodiscard]] std::optional<std::string> unseal(const std::string& key, std::string_view label, const std::string& box);

}  // namespace berth
