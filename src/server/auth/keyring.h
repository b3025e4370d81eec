#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "model/credentials.h"
#include "net/http_server.h"
#include "server/setup/data_directory.h"

namespace berth {

/// Who sent a request, as far as its token tells.
struct Bearer {
  Access access = Access::None;
  /// The token's id. The two tokens in the data directory have the ids `admin` and `join`.
  std::string token;
  /// What events and the audit call it: its name, or else its id.
  std::string name;
  /// The only project that it sees. Empty is all.
  std::string project;
  /// Its time is up, and so `access` is None.
  bool has_expired = false;

  [[nodiscard]] bool is_held_to_project() const { return !project.empty(); }
};

/// A fresh token, without a fingerprint.
[[nodiscard]] std::string new_token(Access access);

/// The tokens that a server accepts. It also keeps `admin.token` and `join.token` in the data directory up to date.
class Keyring {
 public:
  /// `fingerprint` is that of the certificate that the server presents. Tokens that carry `own_fingerprint`, that of
  /// the cluster's own key, are accepted too.
  Keyring(const DataDirectory& directory, std::string fingerprint, std::string own_fingerprint);

  [[nodiscard]] const Credentials& credentials() const { return credentials_; }
  /// Switches to credentials that have been stored, and closes the streams of revoked tokens. Fails only if the token
  /// files cannot be written; the credentials are in force even then.
  Result<> adopt(Credentials credentials);

  /// A missing or unknown token gives `Access::None`. Only these two may be called from another thread.
  [[nodiscard]] Bearer identify(const net::Request& request) const;
  [[nodiscard]] Bearer identify(std::string_view given) const;
  /// The token as users are given it, with the server's fingerprint attached.
  [[nodiscard]] std::string full_token(const std::string& token) const;
  /// For the agent of a server's own machine, and for servers among themselves. It is made from the TLS key.
  [[nodiscard]] std::string local_token() const { return full_token(local_token_); }
  /// Closes the stream if the bearer's token is later revoked, or is found by `close_expired`.
  void close_on_revocation(const Bearer& bearer, const std::shared_ptr<net::Stream>& stream);
  void close_expired();

 private:
  const DataDirectory& directory_;
  std::string fingerprint_;
  std::string own_fingerprint_;
  /// Guards changes to the next two against `identify`.
  mutable std::mutex mutex_;
  Credentials credentials_;
  std::string local_token_;
  /// By the id of the token.
  std::multimap<std::string, std::weak_ptr<net::Stream>> streams_;
};

}  // namespace berth
