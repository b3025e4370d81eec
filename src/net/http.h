#pragma once

#include <tl/expected.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace berth::net {

/// The error is written for the user.
template <class T>
using Outcome = tl::expected<T, std::string>;

struct Address {
  std::string host;
  std::uint16_t port = 0;

  /// `host:port`, `host`, `[::1]:port` or `:port` (every interface), with or without `http://` and a final slash.
  [[nodiscard]] static Outcome<Address> parse(std::string_view text, std::uint16_t default_port);
  /// By the text alone: `localhost`, 127.0.0.0/8 or ::1.
  [[nodiscard]] bool is_loopback() const;
  /// `host:port`, with an IPv6 host in brackets.
  [[nodiscard]] std::string authority() const;
  /// `http://host:port`.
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
