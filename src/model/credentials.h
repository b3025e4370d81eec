#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/names.h"
#include "model/time.h"

namespace berth {

/// What a bearer token allows.
enum class Access {
  None,
  /// To join as a worker, and nothing else.
  Join,
  /// To be the agent of a server's own machine.
  Local,
  Read,
  Admin,
  /// To change the deployments and secrets of one project.
  Deploy,
};
template <>
inline constexpr auto kNames<Access> = names("none", "join", "local", "read", "admin", "deploy");

/// A token that was made on request. It is shown once, and only its hash is kept.
struct Token {
  std::string id;
  std::string name;
  Access access = Access::None;
  std::string hash;
  Time created;
  /// The only project that it sees. Empty is all.
  std::string project{};
  std::optional<Time> expires{};
};

struct Credentials {
  /// The two tokens that a server writes to its data directory, without the fingerprint that it adds there.
  std::string admin;
  std::string join;
  /// In PEM.
  std::string tls_key;
  std::vector<Token> tokens;
};

struct SealedSecret {
  /// Tells which key opens it.
  std::string key_id;
  /// The nonce, the encrypted value and the tag, in hexadecimal.
  std::string box;
  Time updated;
};

}  // namespace berth
