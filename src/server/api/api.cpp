#include "server/api/api.h"

#include <fmt/format.h>

#include "model/limits.h"
#include "model/text.h"
#include "server/api/access.h"
#include "server/api/route_table.h"

namespace berth {
namespace {

/// A larger body is parsed off the loop, where it delays no heartbeat.
constexpr std::size_t kSmallBody = 64 << 10;
/// The limit for the body of every route that does not take deployments.
constexpr std::size_t kOtherBodyLimit = limits::kMebibyte;

/// The segments that stand for the pattern's `*`, if the path is of that pattern.
std::optional<std::vector<std::string>> match(std::string_view pattern, std::span<const std::string> path) {
  std::vector<std::string> arguments;
  for (const std::string& segment : path) {
    const std::string_view wanted = pattern.substr(0, pattern.find('/'));
    if (wanted == "*") {
      arguments.push_back(segment);
    } else if (wanted.empty() || wanted != segment) {
      return std::nullopt;
    }
    pattern.remove_prefix(std::min(wanted.size() + 1, pattern.size()));
  }
  return pattern.empty() ? std::optional(std::move(arguments)) : std::nullopt;
}

/// A mistyped `dry_run` must not be taken for the real thing.
Result<> check_parameters(const net::Request& request, const Route& route) {
  for (const auto& [name, value] : request.query) {
    if (std::ranges::count(kSwitches, name) > 0) {
      if (const auto on = parse_switch(value); !on) return invalid("{}: {}", name, on.error().message);
    }
    if (std::ranges::count(route.parameters, name) > 0) continue;
    if (route.parameters.empty()) return invalid("unknown parameter {}; this route takes none", quote(name));
    const std::string known = fmt::format("; this route takes {}", fmt::join(route.parameters, ", "));
    return invalid("unknown parameter {}{}", quote(name), suggestion(name, route.parameters, known));
  }
  return {};
}

}  // namespace

Api::Api(net::Loop& loop, Committer& committer, Vault& vault, const ServerContext& context)
    : loop_(loop),
      committer_(committer),
      context_(context),
      vault_(vault),
      sessions_(loop, committer, vault, context.servers.shared ? committer.cluster().header().revision + 1 : 0,
                {[this](const std::string& node, LogPage page) { logs_.take(node, std::move(page)); },
                 [this](const std::string& node, ExecMessage message) { execs_.take(node, std::move(message)); },
                 [this](const std::string& node) { execs_.on_hang_up(node); }}),
      replies_(loop, committer, context.keyring),
      events_(loop, committer.activity(), replies_),
      logs_(loop, committer, sessions_),
      execs_(loop, committer, sessions_, context.keyring),
      routes_(route_table([this](const auto& exchange, Call& call) { return events_.serve(exchange, call); },
                          [this](const auto& exchange, const Call& call) { return logs_.serve(exchange, call); },
                          [this](const auto& exchange, const Call& call) { return execs_.serve(exchange, call); })) {
  committer.listen(
      [this](const std::set<std::string>& nodes, const std::set<std::string>& services, std::uint64_t first_event) {
        events_.publish(first_event);  // First, since the assignments of a large commit take seconds to send.
        sessions_.names().on_commit(services);
        sessions_.send_assignments(nodes);
        sessions_.inputs().on_commit(services);
      });
}

void Api::handle(const std::shared_ptr<net::Exchange>& exchange) {
  const net::Request& request = exchange->request();

  if (request.method == "GET" && match(kAgentPath.substr(1), request.path)) return admit_agent(*exchange);
  if (auto refusal = check_access(context_.keyring, request)) return exchange->respond(std::move(*refusal));
  if (request.method == "GET" && match("metrics", request.path)) {
    return exchange->respond(
        {200, {{"content-type", "text/plain; version=0.0.4"}}, committer_.metrics().render(committer_.committed())});
  }
  dispatch(exchange);
}

void Api::admit_agent(net::Exchange& exchange) {
  const net::Request& request = exchange.request();
  const Access access = context_.keyring.identify(request).access;
  Sessions::Caller caller{access == Access::Local ? Role::Master : Role::Worker, client_address(context_, exchange)};
  if (access == Access::None || access == Access::Read) {
    const auto id = request.headers.find(std::string(kAgentIdHeader));
    if (id == request.headers.end() || id->second.empty() ||
        committer_.cluster().tables().nodes.node_of_agent(id->second) == nullptr)
      return exchange.respond(access == Access::Read ? forbidden("this token is read-only")
                                                     : unauthorized("join.token"));
    caller.agent = id->second;
  }
  if (!exchange.wants_web_socket())
    return exchange.respond(error_response({ErrorCode::Invalid, "this route is the agents' WebSocket"}));
  sessions_.accept(exchange, std::move(caller));
}

void Api::dispatch(const std::shared_ptr<net::Exchange>& exchange) {
  const net::Request& request = exchange->request();
  const std::span<const std::string> segments = request.path;
  const bool under_api = segments.size() > 2 && match("api/v1", segments.first(2));
  std::vector<std::string> methods;
  // A GET of these is answered before the table is consulted.
  for (const std::string_view path : {std::string_view("health"), std::string_view("metrics"), kAgentPath.substr(1)}) {
    if (match(path, segments)) methods.emplace_back("GET");
  }
  for (const Route& route : routes_) {
    auto arguments = under_api ? match(route.path, segments.subspan(2)) : std::nullopt;
    if (!arguments) continue;
    if (route.method == request.method) return read_body(exchange, route, std::move(*arguments));
    methods.push_back(route.method);
  }
  const std::string path = quote('/' + join(request.path, "/"));
  if (methods.empty()) return exchange->respond(error_response({ErrorCode::NotFound, "there is no route " + path}));
  net::Response response =
      error_response(405, "method_not_allowed", fmt::format("{} takes {}", path, join(methods, " or ")));
  response.headers["allow"] = join(methods, ", ");
  exchange->respond(std::move(response));
}

void Api::read_body(const std::shared_ptr<net::Exchange>& exchange, const Route& route, Arguments arguments) {
  const net::Request& request = exchange->request();
  if (const auto known = check_parameters(request, route); !known)
    return exchange->respond(error_response(known.error()));
  if (route.trait != Route::TakesSpecs) {
    if (request.body.size() <= kOtherBodyLimit) return run(exchange, route, std::move(arguments), {});
    return exchange->respond(error_response(413, "too_large", "the body is larger than this route's limit of 1 MiB"));
  }
  // A few lines of HCL, or of YAML with aliases, can take as long as a large body.
  if (request.body.size() <= kSmallBody && body_of(request).resolved_format() == Format::JSON)
    return run(exchange, route, std::move(arguments), read_submission(request));
  const auto read = std::make_shared<Result<Submission>>();
  loop_.offload(
      [read, &request] { *read = read_submission(request); },
      [=, this, &route, alive = std::weak_ptr(alive_)] {
        if (!alive.expired()) return run(exchange, route, arguments, std::move(*read));
        exchange->respond(error_response({ErrorCode::Unavailable, "nothing was changed: this server no longer leads"}));
      });
}

void Api::run(const std::shared_ptr<net::Exchange>& exchange, const Route& route, Arguments arguments,
              Result<Submission> submission) {
  if (!submission) return exchange->respond(error_response(submission.error()));
  const net::Request& request = exchange->request();
  const bool reads = route.method == "GET";
  Call call{reads ? committer_.committed() : committer_.cluster(),
            committer_,
            context_.keyring,
            context_.servers,
            vault_,
            sessions_,
            request,
            context_.keyring.identify(request),
            std::move(arguments),
            std::move(*submission)};
  if (call.bearer.access != Access::Admin && (route.trait == Route::Confidential || !reads))
    return exchange->respond(forbidden("this route needs an admin token"));
  if (route.serve) {
    if (const auto served = route.serve(exchange, call); !served) exchange->respond(error_response(served.error()));
    return;
  }
  Reply reply = route.handle(call);
  net::Response response = reply ? std::move(*reply) : error_response(reply.error());
  if (reply && call.sliced.write)
    return replies_.send(exchange, call.bearer, std::move(response), std::move(call.sliced));
  if (reads || route.trait == Route::Commits) return exchange->respond(std::move(response));
  // Even a refusal waits for the commit, because it may depend on an earlier change that the commit fails to store.
  committer_.commit_soon([exchange, answer = std::move(response)](const Result<>& stored) mutable {
    exchange->respond(stored ? std::move(answer) : error_response(stored.error()));
  });
}

}  // namespace berth
