#include "server/api.h"

#include <fmt/format.h>

#include "model/text.h"
#include "server/tokens.h"

namespace berth {
namespace {

/// The segments that stand for the pattern's `*`, if the path is of that pattern.
std::optional<std::vector<std::string>> match(std::string_view pattern, const std::vector<std::string>& path) {
  const std::vector<std::string> wanted = split(pattern, '/');
  if (wanted.size() != path.size()) return std::nullopt;
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i] == "*") {
      arguments.push_back(path[i]);
    } else if (wanted[i] != path[i]) {
      return std::nullopt;
    }
  }
  return arguments;
}

/// A mistyped `dry_run` must not be taken for the real thing.
Result<> check_parameters(const net::Request& request, const Route& route) {
  for (const auto& [name, value] : request.query) {
    if (std::ranges::count(route.parameters, name) > 0) continue;
    if (route.parameters.empty()) return invalid("unknown parameter {}; this route takes none", quote(name));
    return invalid("unknown parameter {}; did you mean \"{}\"?", quote(name), nearest(name, route.parameters));
  }
  return {};
}

}  // namespace

Api::Api(net::Loop& loop, Ledger& ledger, Credentials credentials, std::string local_token)
    : ledger_(ledger),
      credentials_(std::move(credentials)),
      local_token_(std::move(local_token)),
      sessions_(ledger),
      events_(loop, ledger.chronicle()) {
  add_deployment_routes(routes_);
  add_pod_routes(routes_);
  add_node_routes(routes_);
  add_cluster_routes(routes_);
  routes_.push_back({"GET", "events", {"follow", "tail", "limit", "offset"}, nullptr});
  ledger.listen([this](const std::set<std::string>& nodes, std::uint64_t first_event) {
    sessions_.address(nodes);
    events_.publish(first_event);
  });
}

void Api::handle(const std::shared_ptr<net::Exchange>& exchange) {
  const net::Request& request = exchange->request();
  if (request.method == "GET" && match("health", request.path))
    return exchange->respond(json_response({{"status", "ok"}}));

  const Access access = access_of(request, credentials_, local_token_);
  const bool for_agents = match(kAgentPath, request.path).has_value();
  if (access == Access::None) {
    return exchange->respond(error_response(
        {ErrorCode::Unauthorized,
         fmt::format("the bearer token is missing or wrong; the server's data directory has it in {}.token",
                     for_agents ? "join" : "admin")}));
  }
  if (for_agents) {
    if (!exchange->wants_web_socket())
      return exchange->respond(error_response({ErrorCode::Invalid, "this route is the agents' WebSocket"}));
    return sessions_.accept(*exchange, access == Access::Local ? Role::Master : Role::Worker);
  }
  if (access != Access::Admin)
    return exchange->respond(error_response(403, "forbidden", "the join token can only join; use admin.token"));
  if (request.method == "GET" && match("metrics", request.path)) {
    return exchange->respond(
        {200, {{"content-type", "text/plain; version=0.0.4"}}, ledger_.metrics().render(ledger_.committed())});
  }
  dispatch(exchange);
}

void Api::dispatch(const std::shared_ptr<net::Exchange>& exchange) {
  const net::Request& request = exchange->request();
  std::vector<std::string> methods;
  for (const Route& route : routes_) {
    auto arguments = match("api/v1/" + route.path, request.path);
    if (!arguments) continue;
    if (route.method == request.method) return run(exchange, route, std::move(*arguments));
    methods.push_back(route.method);
  }
  const std::string path = quote('/' + join(request.path, "/"));
  if (methods.empty()) return exchange->respond(error_response({ErrorCode::NotFound, "there is no route " + path}));
  net::Response response =
      error_response(405, "method_not_allowed", fmt::format("{} takes {}", path, join(methods, " or ")));
  response.headers["allow"] = join(methods, ", ");
  exchange->respond(std::move(response));
}

void Api::run(const std::shared_ptr<net::Exchange>& exchange, const Route& route, std::vector<std::string> arguments) {
  if (const auto known = check_parameters(exchange->request(), route); !known)
    return exchange->respond(error_response(known.error()));
  const bool reads = route.method == "GET";
  Call call{reads ? ledger_.committed() : ledger_.cluster(), ledger_.chronicle(), exchange->request(),
            std::move(arguments)};
  if (route.handle == nullptr) return events_.serve(*exchange, call);
  Reply reply = route.handle(call);
  net::Response response = reply ? std::move(*reply) : error_response(reply.error());
  if (reads) return exchange->respond(std::move(response));
  // Even a refusal waits, because it may rest on an earlier change of the same commit.
  ledger_.commit_soon([exchange, answer = std::move(response)](const Result<>& stored) mutable {
    exchange->respond(stored ? std::move(answer) : error_response(stored.error()));
  });
}

}  // namespace berth
