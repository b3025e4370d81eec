#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "model/result.h"

struct evp_md_ctx_st;

namespace berth::agent {

/// Checks a stream of bytes against a checksum such as `sha256:HEX`.
class Checksum {
 public:
  [[nodiscard]] static Result<Checksum> parse(std::string_view text);

  /// The same for equal checksums, and safe as the name of a file.
  [[nodiscard]] std::string key() const { return algorithm_ + '-' + expected_; }
  void add(std::string_view bytes);
  /// Call it once, after the last bytes.
  [[nodiscard]] Result<> verify();

 private:
  std::string algorithm_;
  std::string expected_;
  std::shared_ptr<evp_md_ctx_st> digest_;
};

}  // namespace berth::agent
