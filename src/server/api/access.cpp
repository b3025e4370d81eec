#include "server/api/access.h"

#include "server/api/responses.h"

namespace berth {

net::Response unauthorized(std::string_view file) {
  return error_response(
      {ErrorCode::Unauthorized,
       fmt::format("the bearer token is missing or wrong; the server's data directory has it in {}", file)});
}

net::Response forbidden(const std::string& why) { return error_response(403, "forbidden", why); }

std::optional<net::Response> check_access(const Keyring& keyring, const net::Request& request) {
  const Access access = keyring.identify(request).access;
  if (access == Access::None) return unauthorized("admin.token");
  if (access < Access::Read) return forbidden("the join token can only join; use admin.token");
  if (access == Access::Read && request.method != "GET") return forbidden("this token is read-only");
  return std::nullopt;
}

std::string client_address(const ServerContext& context, const net::Exchange& exchange) {
  const net::Headers& headers = exchange.request().headers;
  const bool forwarded = headers.contains(kServerHeader) && headers.contains(kClientHeader) &&
                         context.keyring.identify(headers.at(kServerHeader)).access == Access::Local;
  if (forwarded) return headers.at(kClientHeader);
  return net::Address{exchange.peer()}.is_loopback() ? context.host : exchange.peer();
}

}  // namespace berth
