#include "model/token.h"

namespace berth {
namespace {

constexpr std::size_t kFingerprintLength = 64;

/// Just past the role.
std::size_t fingerprint_offset(std::string_view token) { return token.find('_', token.find('_') + 1) + 1; }

}  // namespace

std::string_view fingerprint_in(std::string_view token) {
  const std::string_view rest = token.substr(fingerprint_offset(token));
  return rest.find('_') == kFingerprintLength ? rest.substr(0, kFingerprintLength) : std::string_view();
}

bool has_shape_of_token(std::string_view token) {
  return token.starts_with("berth_") &&
         (!fingerprint_in(token).empty() || token.size() == fingerprint_offset(token) + kTokenSecretLength);
}

std::string with_fingerprint(std::string token, std::string_view fingerprint) {
  token.insert(fingerprint_offset(token), std::string(fingerprint) + '_');
  return token;
}

std::string without_fingerprint(std::string_view token) {
  std::string bare(token);
  if (!fingerprint_in(token).empty()) bare.erase(fingerprint_offset(token), kFingerprintLength + 1);
  return bare;
}

}  // namespace berth
