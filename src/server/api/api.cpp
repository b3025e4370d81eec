#include "server/api/api.h"

#include <fmt/format.h>

#include "control/settle.h"
#include "model/limits.h"
#include "model/text.h"
#include "server/api/access.h"
#include "server/api/auditing.h"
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
      execs_(loop, committer, sessions_, context.keyring, vault),
      routes_(route_table([this](const auto& exchange, Call& call) { return events_.serve(exchange, call); },
                          [this](const auto& exchange, const Call& call) { return logs_.serve(exchange, call); },
                          [this](const auto& exchange, const Call& call) { return execs_.serve(exchange, call); })),
      expiry_timer_(loop) {
  end_expired_streams();
  committer.listen(
      [this](const std::set<std::string>& nodes, const std::set<std::string>& services, std::uint64_t first_event) {
        events_.publish(first_event);
        sessions_.names().on_commit(services);
        sessions_.send_assignments(nodes);
        sessions_.inputs().on_commit(services);
      });
}

void Api::handle(const std::shared_ptr<net::Exchange>& exchange) {
  const net::Request& request = exchange->request();

  if (request.method == "GET" && match(kAgentPath.substr(1), request.path)) return admit_agent(*exchange);
  const Bearer bearer = context_.keyring.identify(request);
  if (const Result<> allowed = check_access(bearer, request); !allowed) {
    if (!committer_.is_interrupted()) return reject(*exchange, allowed.error());
    // A refusal goes into the audit, which must wait.
    return loop_.post([this, exchange, alive = std::weak_ptr(alive_)] {
      if (!alive.expired()) handle(exchange);
    });
  }
  if (request.method == "GET" && match("metrics", request.path)) {
    if (const Result<> allowed = check_route(bearer, {"GET", "metrics"}, {}); !allowed)
      return reject(*exchange, allowed.error());
    return exchange->respond(
        {200, {{"content-type", "text/plain; version=0.0.4"}}, committer_.metrics().render(committer_.committed())});
  }
  dispatch(exchange, bearer);
}

void Api::reject(net::Exchange& exchange, const Error& error) {
  const std::string* dry_run = find_in(exchange.request().query, std::string("dry_run"));
  const bool only_asks =
      exchange.request().method == "GET" || (dry_run != nullptr && parse_switch(*dry_run).value_or(false));
  if (is_refusal(error) || !only_asks) {
    const Bearer bearer = context_.keyring.identify(exchange.request());
    audit_failure(committer_, audit_entry_for(context_, exchange, bearer, committer_.cluster().now()), error);
  }
  exchange.respond(error_response(error));
}

void Api::end_expired_streams() {
  context_.keyring.close_expired();
  expiry_timer_.set(5s, [this] { end_expired_streams(); });
}

void Api::admit_agent(net::Exchange& exchange) {
  const net::Request& request = exchange.request();
  const Access access = context_.keyring.identify(request).access;
  Sessions::Caller caller{access == Access::Local ? Role::Master : Role::Worker, client_address(context_, exchange)};
  if (access != Access::Join && access != Access::Local && access != Access::Admin) {
    const auto id = request.headers.find(std::string(kAgentIdHeader));
    if (id == request.headers.end() || id->second.empty() ||
        committer_.cluster().tables().nodes.node_of_agent(id->second) == nullptr)
      return reject(exchange, access == Access::Read ? read_only() : unauthorized("join.token"));
    caller.agent = id->second;
  }
  if (!exchange.wants_web_socket())
    return exchange.respond(error_response({ErrorCode::Invalid, "this route is the agents' WebSocket"}));
  sessions_.accept(exchange, std::move(caller));
}

void Api::dispatch(const std::shared_ptr<net::Exchange>& exchange, const Bearer& bearer) {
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
    if (route.method == request.method) {
      const Result<> allowed = check_route(bearer, route, *arguments);
      return allowed ? read_body(exchange, route, std::move(*arguments)) : reject(*exchange, allowed.error());
    }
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
  if (const auto known = check_parameters(request, route); !known) return reject(*exchange, known.error());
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
  const net::Request& request = exchange->request();
  const Bearer bearer = context_.keyring.identify(request);
  // Again, since the token may have been revoked while the body was parsed.
  if (const Result<> allowed = check_access(bearer, request); !allowed) return reject(*exchange, allowed.error());
  if (!submission) return reject(*exchange, submission.error());
  const bool reads = route.method == "GET";
  Call call{reads && !reads_events(request) ? committer_.committed() : committer_.cluster(),
            committer_,
            context_.keyring,
            context_.servers,
            vault_,
            sessions_,
            request,
            bearer,
            std::move(arguments),
            std::move(*submission)};
  if (!reads || route.trait != Route::Ordinary)
    call.audit = audit_entry_for(context_, *exchange, bearer, call.cluster.now());
  if (route.serve) {
    if (const auto served = route.serve(exchange, call); !served) reject(*exchange, served.error());
    return;
  }
  if (!reads) return change(exchange, route, call);
  Reply reply = route.handle(call);
  if (!reply) return reject(*exchange, reply.error());
  if (call.sliced.write) return replies_.send(exchange, bearer, std::move(*reply), std::move(call.sliced));
  exchange->respond(std::move(*reply));
}

void Api::change(const std::shared_ptr<net::Exchange>& exchange, const Route& route, Call& call) {
  settle(call.cluster);  // What was already due is not the token's doing.
  const std::size_t earlier_events = call.cluster.notifications().events.size();
  Reply reply = [&] {
    const OnBehalfOf acting(call.cluster, call.bearer);
    return route.handle(call);
  }();
  if (route.trait == Route::Commits)
    return reply ? exchange->respond(std::move(*reply)) : reject(*exchange, reply.error());
  if (reply && call.audit) {
    const std::span events(call.cluster.notifications().events);
    describe_change(*call.audit, events.subspan(std::min(earlier_events, events.size())));
    committer_.audit().add(std::move(*call.audit));
  }
  // Even a refusal waits for the commit, because it may depend on an earlier change that the commit fails to store.
  committer_.commit_soon(
      [this, exchange, answer = std::move(reply), alive = std::weak_ptr(alive_)](const Result<>& stored) mutable {
        if (stored && answer) return exchange->respond(std::move(*answer));
        if (stored && !alive.expired()) return reject(*exchange, answer.error());
        exchange->respond(error_response(stored ? answer.error() : stored.error()));
      });
}

}  // namespace berth
