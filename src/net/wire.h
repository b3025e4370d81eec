#pragma once

#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include <algorithm>
#include <cctype>

#include "net/socket.h"
#include "net/web_socket.h"

// Private to net/: what the files that use Beast share.
namespace berth::net {

namespace beast = boost::beast;
namespace http = beast::http;

/// What HTTP and WebSocket are spoken over. Nothing above it knows how the bytes travel, so this is the place for TLS.
using Transport = beast::tcp_stream;
using WireRequest = http::request<http::string_body>;

/// Beast reads only as much as its buffer has room for, which is 512 bytes at first.
constexpr std::size_t kBulkReadBytes = std::size_t{64} << 10;

/// The values of a repeated header are joined by commas.
[[nodiscard]] inline Headers headers_of(const http::fields& fields) {
  Headers headers;
  for (const auto& field : fields) {
    std::string name(field.name_string());
    std::ranges::transform(name, name.begin(),
                           [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    std::string& value = headers[name];
    value += (value.empty() ? "" : ", ") + std::string(field.value());
  }
  return headers;
}

/// A line break would start another header, and Beast throws at a value of 64 KiB, so a value ends before either.
inline void set_headers(http::fields& fields, const Headers& headers) {
  constexpr std::size_t kLongestValue = 60'000;
  for (const auto& [name, value] : headers) {
    fields.set(name, value.substr(0, std::min(value.find_first_of("\r\n"), kLongestValue)));
  }
}

/// Answers the request, which asked for an upgrade.
[[nodiscard]] std::shared_ptr<WebSocket> accept_web_socket(Loop& loop, Transport transport, const WireRequest& request,
                                                           WebSocket::Handlers handlers);

}  // namespace berth::net
