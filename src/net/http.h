#pragma once

#include <tl/expected.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace berth::net {

/// A value, or an error message that is written for the user.
template <class T>
using Outcome = tl::expected<T, std::string>;

/// How a TLS client verifies its server, and identifies itself. The files hold PEM.
struct Trust {
  /// The fingerprint of the server's key, as `fingerprint_of` gives it. If it is set, names, dates and authorities are
  /// not checked.
  std::string fingerprint;
  /// Empty for the system's authorities.
  std::string authority_file;
  /// The client's own certificate and key, for a server that asks.
  std::string certificate_file;
  std::string key_file;
  /// Verifies nothing. Only for a health check, which sends no credentials of Berth's and asks a pod on its own node.
  bool any_server = false;
};

struct Address {
  std::string host;
  std::uint16_t port = 0;
  bool tls = false;
  Trust trust;
  /// The path of a Unix socket to connect to, in place of the host and port.
  std::string socket;

  /// `host:port`, `host`, `[::1]:port` or `:port` (every interface), with or without a scheme and a final slash.
  /// Without `http://` or `https://`, it is TLS unless it is loopback.
  [[nodiscard]] static Outcome<Address> parse(std::string_view text, std::uint16_t default_port);
  /// By the text alone: `localhost`, 127.0.0.0/8 or ::1.
  [[nodiscard]] bool is_loopback() const;
  /// `host:port`, with an IPv6 host in brackets; `localhost` for a Unix socket.
  [[nodiscard]] std::string authority() const;
  /// `http://host:port`, `https://host:port` or `unix://PATH`.
  [[nodiscard]] std::string url() const;
};

/// Header names are in lower case.
using Headers = std::map<std::string, std::string>;

struct Request {
  std::string method = "GET";
  /// The segments, decoded. The client encodes them, so any text is safe in one.
  std::vector<std::string> path;
  std::map<std::string, std::string> query;
  Headers headers;
  std::string body;
  /// If not empty, the client sends this byte for byte in place of `path` and `query`. It must be printable ASCII
  /// without spaces.
  std::string literal_target;
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
};

/// The path and the query, encoded.
[[nodiscard]] std::string target_of(const Request& request);
/// A GET of `/path?query`: the reverse of `target_of`.
[[nodiscard]] Outcome<Request> request_for(std::string_view target);

}  // namespace berth::net
