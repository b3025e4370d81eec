#include "server/auth/server_identity.h"

#include "net/interfaces.h"

namespace berth {
namespace {

bool is_wildcard(const net::Address& address) { return address.host == "0.0.0.0" || address.host == "::"; }

template <class T>
Result<T> or_invalid(net::Outcome<T> outcome) {
  if (!outcome) return invalid("{}", outcome.error());
  return std::move(*outcome);
}

}  // namespace

Result<ServerIdentity> ServerIdentity::make(const ServerOptions& options, const std::string& cluster_key) {
  std::vector<std::string> names =
      is_wildcard(options.listen) ? net::local_addresses() : std::vector{options.listen.host};
  if (!options.machine.address.empty()) names.insert(names.begin(), options.machine.address);
  names.insert(names.end(), {"127.0.0.1", "::1", "localhost"});
  if (const auto name = options.machine.labels.find("unique.hostname"); name != options.machine.labels.end())
    names.push_back(name->second);

  ServerIdentity self{.host = names.front(), .given_certificate = !options.tls_certificate.empty()};
  return or_invalid(net::make_authority(cluster_key)
                        .and_then([&](std::string made) {
                          self.authority = std::move(made);
                          return net::issue(cluster_key, names);
                        })
                        .and_then([&](net::Identity own) {
                          self.identity = std::move(own);
                          return net::fingerprint_of(self.identity);
                        })
                        .and_then([&](std::string digest) {
                          self.own_fingerprint = std::move(digest);
                          return self.given_certificate ? net::load_identity(options.tls_certificate, options.tls_key)
                                                        : self.identity;
                        })
                        .and_then([&](net::Identity presented) {
                          self.identity = std::move(presented);
                          return net::fingerprint_of(self.identity);
                        })
                        .map([&](std::string digest) {
                          self.fingerprint = std::move(digest);
                          return self;
                        }));
}

net::Address ServerIdentity::public_address(const net::Address& listening) const {
  net::Address address{listening.is_loopback() ? listening.host : host, listening.port};
  address.tls = given_certificate || !listening.is_loopback();
  address.trust.fingerprint = fingerprint;
  return address;
}

net::Address ServerIdentity::local_address(const net::Address& listening) const {
  net::Address address{!is_wildcard(listening)  ? listening.host
                       : listening.host == "::" ? "::1"
                                                : "127.0.0.1",
                       listening.port};
  address.tls = !address.is_loopback();
  address.trust.fingerprint = fingerprint;
  return address;
}

}  // namespace berth
