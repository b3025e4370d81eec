#include "server/tokens.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <stdexcept>
#include <vector>

#include "model/text.h"

namespace berth {

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (RAND_bytes(random.data(), static_cast<int>(bytes)) != 1)
    throw std::runtime_error("the system gives no random numbers");
  return fmt::format("{:02x}", fmt::join(random, ""));
}

std::string new_token(std::string_view purpose) { return fmt::format("berth_{}_{}", purpose, random_hex(24)); }

Access access_of(const net::Request& request, const Credentials& credentials, const std::string& local_token) {
  constexpr std::string_view kScheme = "bearer ";
  const auto header = request.headers.find("authorization");
  if (header == request.headers.end() || lower(header->second.substr(0, kScheme.size())) != kScheme)
    return Access::None;
  const std::string_view given = trim(std::string_view(header->second).substr(kScheme.size()));
  const auto is = [&](const std::string& token) {
    return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
  };
  if (is(credentials.admin)) return Access::Admin;
  if (is(credentials.join)) return Access::Join;
  return is(local_token) ? Access::Local : Access::None;
}

}  // namespace berth
