#pragma once

#include <string>

#include "model/result.h"
#include "net/certificates.h"
#include "server/setup/options.h"

namespace berth {

/// How a server appears to others: its host and its certificate.
struct ServerIdentity {
  std::string host;
  net::Identity identity;
  /// The fingerprint of the key in `identity`.
  std::string fingerprint;
  /// The fingerprint of the cluster's own key. It differs from `fingerprint` only if the user has given a certificate.
  std::string own_fingerprint;
  /// The certificate, in PEM, that verifies those which the cluster issues itself.
  std::string authority;
  bool given_certificate = false;

  [[nodiscard]] static Result<ServerIdentity> make(const ServerOptions& options, const std::string& cluster_key);

  /// Where other machines, and where this one, reach a server that listens on `listening`.
  [[nodiscard]] net::Address public_address(const net::Address& listening) const;
  [[nodiscard]] net::Address local_address(const net::Address& listening) const;
};

}  // namespace berth
