#include "server/auth/crypto.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <memory>
#include <stdexcept>
#include <vector>

namespace berth {
namespace {

using Octets = std::vector<unsigned char>;
using Cipher = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

constexpr int kNonceBytes = 12;
constexpr int kTagBytes = 16;

void require(int status) {
  if (status != 1) throw std::runtime_error("OpenSSL has failed");
}

const unsigned char* octets_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
std::string to_hex(const Octets& octets) { return fmt::format("{:02x}", fmt::join(octets, "")); }

/// Empty where the text is not hexadecimal.
Octets from_hex(const std::string& text) {
  Octets octets(text.size() / 2);
  std::size_t size = 0;
  octets.resize(OPENSSL_hexstr2buf_ex(octets.data(), octets.size(), &size, text.c_str(), '\0') == 1 ? size : 0);
  return octets;
}

Cipher start_cipher(const std::string& key, const unsigned char* nonce, std::string_view label, bool encrypts) {
  Cipher cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  int size = 0;
  require(EVP_CipherInit_ex(cipher.get(), EVP_aes_256_gcm(), nullptr, from_hex(key).data(), nonce, encrypts ? 1 : 0));
  require(EVP_CipherUpdate(cipher.get(), nullptr, &size, octets_of(label), static_cast<int>(label.size())));
  return cipher;
}

}  // namespace

std::string random_hex(std::size_t bytes) {
  Octets random(bytes);
  require(RAND_bytes(random.data(), static_cast<int>(bytes)));
  return to_hex(random);
}

std::string sha256(std::string_view text) {
  Octets digest(SHA256_DIGEST_LENGTH);
  SHA256(octets_of(text), text.size(), digest.data());
  return to_hex(digest);
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

bool is_key(const std::string& text) { return from_hex(text).size() == kKeyBytes; }

std::string seal(const std::string& key, std::string_view label, std::string_view text) {
  Octets box(kNonceBytes + text.size() + kTagBytes);
  unsigned char* const tag = &box[kNonceBytes + text.size()];
  require(RAND_bytes(box.data(), kNonceBytes));
  const Cipher cipher = start_cipher(key, box.data(), label, true);
  int size = 0;
  require(EVP_CipherUpdate(cipher.get(), &box[kNonceBytes], &size, octets_of(text), static_cast<int>(text.size())));
  require(EVP_CipherFinal_ex(cipher.get(), tag, &size));
  require(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag));
  return to_hex(box);
}

std::optional<std::string> unseal(const std::string& key, std::string_view label, const std::string& box) {
  Octets octets = from_hex(box);
  if (octets.size() < kNonceBytes + kTagBytes) return std::nullopt;
  const int length = static_cast<int>(octets.size()) - kNonceBytes - kTagBytes;
  unsigned char* const text = &octets[kNonceBytes];
  const Cipher cipher = start_cipher(key, octets.data(), label, false);
  int size = 0;
  require(EVP_CipherUpdate(cipher.get(), text, &size, text, length));
  require(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, text + length));
  if (EVP_CipherFinal_ex(cipher.get(), text + length, &size) != 1) return std::nullopt;
  return std::string(text, text + length);
}

}  // namespace berth
