#include "net/internal/pem.h"

#include <fcntl.h>
#include <openssl/err.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace berth::net {
namespace {

constexpr std::size_t kLargestFile = std::size_t{4} << 20;

Owned<BIO> reader_of(const std::string& text) {
  return Owned<BIO>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

/// Stands in for OpenSSL's prompt at the terminal, and notes that it was asked.
int refuse_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* asked) {
  *static_cast<bool*>(asked) = true;
  return -1;
}

}  // namespace

Outcome<std::string> read_pem_file(const std::string& file) {
  const auto unreadable = [&](int code) {
    return tl::unexpected("cannot read " + file + ": " + std::generic_category().message(code));
  };
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return unreadable(errno);
  std::string text;
  std::array<char, 4096> block{};
  ssize_t count = 0;
  while (text.size() <= kLargestFile && (count = read(descriptor, block.data(), block.size())) > 0) {
    text.append(block.data(), count);
  }
  const int code = count < 0 ? errno : EFBIG;
  close(descriptor);
  if (count != 0) return unreadable(code);
  return text;
}

Outcome<Owned<EVP_PKEY>> parse_key(const std::string& pem) {
  bool locked = false;
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, refuse_passphrase, &locked));
  ERR_clear_error();
  if (key) return key;
  return tl::unexpected<std::string>(locked ? "holds a key that needs a passphrase" : "holds no private key in PEM");
}

Outcome<Chain> parse_chain(const std::string& pem) {
  const Owned<BIO> reader = reader_of(pem);
  Chain chain;
  bool locked = false;
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, refuse_passphrase, &locked)) chain.emplace_back(next);
  const bool at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (!at_end && !pem.empty()) return tl::unexpected<std::string>("holds a damaged certificate");
  if (chain.empty()) return tl::unexpected<std::string>("holds no certificate in PEM");
  return chain;
}

std::string fingerprint_of(const X509& certificate) {
  unsigned char* encoded = nullptr;
  const int size = i2d_X509_PUBKEY(X509_get_X509_PUBKEY(&certificate), &encoded);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  const bool hashed = size > 0 && SHA256(encoded, size, digest.data()) != nullptr;
  OPENSSL_free(encoded);
  if (!hashed) return {};
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : digest) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "OpenSSL gave no reason";
}

}  // namespace berth::net
