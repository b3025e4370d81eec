#pragma once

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
};
template <>
inline constexpr auto kNames<Access> = names("none", "join", "local", "read", "admin");

/// A token that was made on request. It is shown once, and only its hash is kept.
struct Token {
  std::string id;
  std::string name;
  Access access = Access::None;
  std::string hash;
  Time created;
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
