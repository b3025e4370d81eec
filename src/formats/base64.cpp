#include "formats/base64.h"

#include <openssl/evp.h>

namespace berth {
namespace {

/// Runs one of OpenSSL's two block coders, with `room` bytes for its output.
std::string recode(int (*coder)(unsigned char*, const unsigned char*, int), std::string_view input, std::size_t room) {
  std::string output(room, '\0');
  const int size = coder(reinterpret_cast<unsigned char*>(output.data()),
                         reinterpret_cast<const unsigned char*>(input.data()), static_cast<int>(input.size()));
  output.resize(std::max(size, 0));
  return output;
}

}  // namespace

std::string to_base64(std::string_view bytes) { return recode(EVP_EncodeBlock, bytes, (bytes.size() + 2) / 3 * 4 + 1); }

std::string from_base64(std::string_view text) {
  std::string bytes = recode(EVP_DecodeBlock, text, text.size());
  const std::size_t padding = text.size() - (text.find_last_not_of('=') + 1);  // OpenSSL decodes padding as zeros.
  bytes.resize(bytes.size() - std::min(padding, bytes.size()));
  return bytes;
}

}  // namespace berth
