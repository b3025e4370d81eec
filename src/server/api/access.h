#pragma once

#include <optional>
#include <string>

#include "net/http_server.h"
#include "server/api/server_context.h"

// Who sent a request, and whether they may.
namespace berth {

/// Headers on a request that one server forwards to another. The first holds the local token, which only servers have,
/// and so vouches for the second, which holds the client's address.
inline const std::string kServerHeader = "berth-server";
inline const std::string kClientHeader = "berth-client";

/// A 401 that names the file, in the data directory, whose token would do.
[[nodiscard]] net::Response unauthorized(std::string_view file);
[[nodiscard]] net::Response forbidden(const std::string& why);

/// The refusal, if the request's token does not allow its method. It does not look at the body.
[[nodiscard]] std::optional<net::Response> check_access(const Keyring& keyring, const net::Request& request);

/// The address that the request first came from, even if another server forwarded it. For loopback, it is the address
/// by which others know this machine.
[[nodiscard]] std::string client_address(const ServerContext& context, const net::Exchange& exchange);

}  // namespace berth
