#include "server/api/access.h"

#include "server/api/route.h"

namespace berth {
namespace {

/// The routes that a token may use although it is held to one project, besides those of one deployment or pod. Each
/// handler leaves out what is another project's. Any other route is closed to such a token.
constexpr auto kOpenToProjects =
    names("POST deploy", "GET deployments", "GET pods", "GET volumes", "GET services", "GET routes", "GET events",
          "GET queue", "GET projects", "GET secrets", "PUT secrets/*", "DELETE secrets/*", "GET status", "GET nodes",
          "GET nodes/*", "GET scheduler/status", "GET scheduler/history", "GET cluster/scheduler", "GET cluster/config",
          "GET openapi.json");

}  // namespace

Error unauthorized(std::string_view file) {
  return {ErrorCode::Unauthorized,
          fmt::format("the bearer token is missing or wrong; the server's data directory has it in {}", file)};
}

Error read_only() { return {ErrorCode::Forbidden, "this token is read-only"}; }

Result<> check_access(const Bearer& bearer, const net::Request& request) {
  if (bearer.has_expired)
    return fail(ErrorCode::Unauthorized, "the token {} has expired; an admin can make another", bearer.name);
  if (bearer.access == Access::None) return tl::unexpected(unauthorized("admin.token"));
  if (bearer.access == Access::Join || bearer.access == Access::Local)
    return fail(ErrorCode::Forbidden, "the join token can only join; use admin.token");
  if (bearer.access == Access::Read && request.method != "GET") return tl::unexpected(read_only());
  return {};
}

Result<> check_route(const Bearer& bearer, const Route& route, std::span<const std::string> arguments) {
  if (bearer.access == Access::Admin) return {};
  if (route.trait == Route::Confidential) return fail(ErrorCode::Forbidden, "this route needs an admin token");
  if (route.trait == Route::RunsCommands && bearer.access == Access::Read) return tl::unexpected(read_only());
  if (!bearer.is_held_to_project() || route.path.starts_with("pods/*")) return {};
  if (route.path.starts_with("projects/*/")) {
    if (arguments.front() == kAnyProject || arguments.front() == bearer.project) return {};
    return fail(ErrorCode::Forbidden, "this token is for the project {} alone", bearer.project);
  }
  if (std::ranges::count(kOpenToProjects, route.method + ' ' + route.path) > 0) return {};
  return fail(ErrorCode::Forbidden, "this token is for the project {} alone, and this route is the whole cluster's",
              bearer.project);
}

std::string client_address(const ServerContext& context, const net::Exchange& exchange) {
  const net::Headers& headers = exchange.request().headers;
  const bool forwarded = headers.contains(kServerHeader) && headers.contains(kClientHeader) &&
                         context.keyring.identify(headers.at(kServerHeader)).access == Access::Local;
  if (forwarded) return headers.at(kClientHeader);
  return net::Address{exchange.peer()}.is_loopback() ? context.host : exchange.peer();
}

}  // namespace berth
