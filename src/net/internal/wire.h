#pragma once

// clang-format off
#include "net/internal/transport.h"
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>
// clang-format on

#include "net/web_socket.h"

// What the files that use Beast share.
namespace berth::net {

namespace beast = boost::beast;
namespace http = beast::http;

using WireRequest = http::request<http::string_body>;
using WireResponse = http::response<http::string_body>;

/// Together these stay below the 64 KiB at which Beast throws for one field of a chunked body's trailer.
constexpr std::uint32_t kHeaderLimit = 16 << 10;
constexpr std::size_t kBulkReadBytes = 32 << 10;

/// The values of a repeated header are joined by commas.
[[nodiscard]] Headers headers_of(const http::fields& fields);
/// A line break would start another header, and Beast throws at a value of 64 KiB, so a value ends before either.
void set_headers(http::fields& fields, const Headers& headers);

/// The start line and the headers, as they are sent.
[[nodiscard]] std::string text_of(const WireRequest& head);
[[nodiscard]] std::string text_of(const WireResponse& head);

/// Parses what it can of the buffer, but stops at the end of the head. Needing more input is not a failure.
/// `head_bytes` counts the bytes of the head, since Beast's limit leaves out the lines that it has already parsed.
template <bool IsRequest>
[[nodiscard]] Failure feed(http::basic_parser<IsRequest>& parser, beast::flat_buffer& buffer, std::size_t& head_bytes) {
  const bool had_head = parser.is_header_done();
  Failure failure;
  while (!failure && buffer.size() > 0 && !parser.is_done() && parser.is_header_done() == had_head) {
    const std::size_t taken = parser.put(asio::const_buffer(buffer.data()), failure);
    buffer.consume(taken);
    if (!had_head) head_bytes += taken;
  }
  if (head_bytes > kHeaderLimit) return http::error::header_limit;
  if (failure != http::error::need_more) return failure;
  // Beast has no limit for a chunk's header or a trailer.
  return buffer.size() > kHeaderLimit ? http::error::header_limit : Failure();
}

[[nodiscard]] inline bool could_want_tls(const Address& address) { return !address.tls && address.socket.empty(); }
/// Describes, for the user, a failure that came before the head of an answer.
[[nodiscard]] std::string explain_no_answer(Failure failure, bool may_want_tls);

/// Completes the WebSocket handshake that the request began.
[[nodiscard]] std::shared_ptr<WebSocket> accept_web_socket(Loop& loop, Transport transport, const WireRequest& request,
                                                           WebSocket::Handlers handlers);

}  // namespace berth::net
