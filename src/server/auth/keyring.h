#pragma once

#include <map>
#include <memory>
#include <string>

#include "model/credentials.h"
#include "net/http_server.h"
#include "server/setup/data_directory.h"

namespace berth {

/// Whoever sent a request.
struct Bearer {
  Access access = Access::None;
  /// The id of its token. Those of the data directory are `admin` and `join`.
  std::string token;
};

/// A fresh token, without a fingerprint.
[[nodiscard]] std::string new_token(Access access);

/// The tokens that a server accepts, and the files in which it shows two of them.
class Keyring {
 public:
  /// `fingerprint` is that of the certificate that the server presents. Tokens with that of the cluster's own key stay
  /// good beside it.
  Keyring(const DataDirectory& directory, std::string fingerprint, std::string own_fingerprint);

  [[nodiscard]] const Credentials& credentials() const { return credentials_; }
  /// Takes the credentials as they are stored, writes the token files, and cuts off the streams of revoked tokens.
  Result<> adopt(Credentials credentials);

  [[nodiscard]] Bearer identify(const net::Request& request) const;
  [[nodiscard]] Bearer identify(std::string_view given) const;
  /// The token as users hold it.
  [[nodiscard]] std::string show(const std::string& token) const;
  /// For the agent of a server's own machine, and for servers among themselves. It is made from the TLS key.
  [[nodiscard]] std::string local_token() const { return show(local_token_); }
  /// Has the stream cut off when its bearer's token is revoked.
  void tie(const Bearer& bearer, const std::shared_ptr<net::Stream>& stream);

 private:
  const DataDirectory& directory_;
  std::string fingerprint_;
  std::string own_fingerprint_;
  Credentials credentials_;
  std::string local_token_;
  /// By the id of the token.
  std::multimap<std::string, std::weak_ptr<net::Stream>> streams_;
};

}  // namespace berth
