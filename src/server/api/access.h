#pragma once

#include <span>
#include <string>

#include "net/http_server.h"
#include "server/api/server_context.h"

// Who sent a request, and whether they may.
namespace berth {

/// Headers on a request that one server forwards to another. The first holds the local token, which only servers have,
/// and so vouches for the second, which holds the client's address.
inline const std::string kServerHeader = "berth-server";
inline const std::string kClientHeader = "berth-client";

struct Route;

/// A 401 that names the file, in the data directory, whose token would do.
[[nodiscard]] Error unauthorized(std::string_view file);
[[nodiscard]] Error read_only();

/// Fails if the token does not allow the request's method. It does not look at the body.
[[nodiscard]] Result<> check_access(const Bearer& bearer, const net::Request& request);
/// Fails if the token may not use the route, with the segments that stand for its `*`.
[[nodiscard]] Result<> check_route(const Bearer& bearer, const Route& route, std::span<const std::string> arguments);

/// The address that the request first came from, even if another server forwarded it. For loopback, it is the address
/// by which others know this machine.
[[nodiscard]] std::string client_address(const ServerContext& context, const net::Exchange& exchange);

}  // namespace berth
