#pragma once

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>
#include <string>

namespace berth::agent {

/// What marks an agent's containers and its nftables table. It is a hash, because the id admits an agent to its
/// cluster, and others can read those.
[[nodiscard]] inline std::string public_id_of(const std::string& agent_id) {
  const std::string text = "berth.agent " + agent_id;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + digest.size() / 2, ""));
}

}  // namespace berth::agent
