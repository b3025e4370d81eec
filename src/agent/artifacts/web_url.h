#pragma once

#include <string>
#include <string_view>

#include "model/result.h"
#include "net/http.h"

namespace berth::agent {

/// An http:// or https:// URL. Its errors repeat none of it, since it may hold secrets.
struct WebUrl {
  net::Address address;
  /// The path and the query as they are sent. What was already encoded is untouched, as a signed URL needs.
  std::string target;
  /// The header's value for the URL's `user:password`, or empty.
  std::string authorization;

  [[nodiscard]] static Result<WebUrl> parse(std::string_view text);
  /// Where a redirect's `location` leads from here. It refuses to go from https to http.
  [[nodiscard]] Result<WebUrl> redirected(std::string_view location) const;
  /// Whether headers that were meant for this may go there: it is the same server, or its https side.
  [[nodiscard]] bool shares_headers_with(const WebUrl& next) const;
  /// The value of the `host` header, which leaves out the scheme's own port.
  [[nodiscard]] std::string host() const;
  /// The scheme and the host, with no final slash.
  [[nodiscard]] std::string origin() const { return (address.tls ? "https://" : "http://") + host(); }
  /// The last segment of the path, decoded. Empty if that cannot be a file's name.
  [[nodiscard]] std::string file_name() const;
  /// The headers for a request to this URL: those given, with names in lower case, and its own authorization.
  [[nodiscard]] Result<net::Headers> headers_with(const net::Headers& given) const;
};

[[nodiscard]] std::string percent_decoded(std::string_view text);

}  // namespace berth::agent
