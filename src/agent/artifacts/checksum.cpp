#include "agent/artifacts/checksum.h"

#include <openssl/evp.h>

#include <array>

#include "model/text.h"

namespace berth::agent {

Result<Checksum> Checksum::parse(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string name = lower(text.substr(0, colon));
  if (colon == std::string_view::npos || (name != "md5" && name != "sha1" && name != "sha256" && name != "sha512"))
    return invalid("its checksum must start with md5:, sha1:, sha256: or sha512:");

  Checksum checksum;
  checksum.algorithm_ = name;
  checksum.expected_ = lower(text.substr(colon + 1));
  checksum.digest_.reset(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const EVP_MD* method = EVP_get_digestbyname(name.c_str());
  if (!checksum.digest_ || method == nullptr || EVP_DigestInit_ex(checksum.digest_.get(), method, nullptr) != 1)
    return fail(ErrorCode::Unavailable, "this node's OpenSSL does not offer {}", name);
  const int digits = EVP_MD_get_size(method) * 2;
  if (std::ssize(checksum.expected_) != digits ||
      checksum.expected_.find_first_not_of("0123456789abcdef") != std::string::npos)
    return invalid("its {} checksum must have {} hexadecimal digits", name, digits);
  return checksum;
}

void Checksum::add(std::string_view bytes) { EVP_DigestUpdate(digest_.get(), bytes.data(), bytes.size()); }

Result<> Checksum::verify() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  EVP_DigestFinal_ex(digest_.get(), bytes.data(), &size);
  std::string actual;
  for (unsigned i = 0; i < size; ++i) actual += fmt::format("{:02x}", bytes[i]);
  if (actual != expected_) return invalid("its checksum is {0}:{1}, and not {0}:{2}", algorithm_, actual, expected_);
  return {};
}

}  // namespace berth::agent
