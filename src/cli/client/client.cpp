#include "cli/client/client.h"

#include "cli/client/login.h"
#include "cli/terminal/output.h"
#include "model/names.h"
#include "model/quantity.h"
#include "model/text.h"
#include "model/time.h"

namespace berth::cli {
namespace {

constexpr Duration kTimeout = 5min;
constexpr Duration kProbeTimeout = 2s;

tl::unexpected<Error> not_berth(const net::Response& response) {
  return fail(ErrorCode::Unavailable, "the server answered {}, and not as a Berth server does", response.status);
}

}  // namespace

tl::unexpected<Error> refusal_in(const net::Response& response) {
  Json body = parse_or_discard(response.body);
  if (!body.is_object() || !body["error"].is_object()) return not_berth(response);
  const ErrorCode code = named<ErrorCode>(text(body["error"]["code"])).value_or(ErrorCode::Invalid);
  return fail(code, "{}{}", text(body["error"]["message"]),
              response.status == 401 ? "\nPass it with --token or BERTH_TOKEN, or save it with `berth login`." : "");
}

Result<net::Response> Client::ask(net::Request request, const Send& send) const {
  const auto login = chosen_login(arguments_);
  if (!login) return propagate(login);
  const auto servers = servers_of(*login);
  if (!servers) return propagate(servers);
  request.path.insert(request.path.begin(), {"api", "v1"});
  request.headers["authorization"] = "Bearer " + login->token;

  std::vector<std::string> failures;
  for (const net::Address& server : *servers) {
    // Each server but the last is probed first. If one that hangs took the request, its outcome would be unknown, and
    // it could not be sent to the next.
    const bool is_last = &server == &servers->back();
    if (const auto alive = is_last ? net::Response() : net::fetch(server, {.path = {"health"}}, kProbeTimeout);
        !alive) {
      failures.push_back(alive.error().message);
      continue;
    }
    auto outcome = send(server, request);
    if (outcome && outcome->status < 300) return std::move(*outcome);
    if (outcome && outcome->status == 503 && !is_last) {
      failures.push_back(fmt::format("{}: {}", server.url(), refusal_in(*outcome).value().message));
      continue;
    }
    if (outcome) return refusal_in(*outcome);
    failures.push_back(outcome.error().message);
    if (outcome.error().never_sent) continue;
    if (request.method == "GET") return fail(ErrorCode::Unavailable, "{}", outcome.error().message);
    return fail(ErrorCode::OutcomeUnknown, "{}; the change may or may not have been made", outcome.error().message);
  }
  if (!servers->back().tls)
    failures.emplace_back("Start a server with `berth server`, or name one with --addr or BERTH_ADDR.");
  return fail(ErrorCode::Unavailable, "{}", join(failures, "\n"));
}

Result<Json> Client::call(const std::string& method, const Path& path, const Json& body, const Query& query) const {
  net::Request request{method, path, query};
  if (!body.is_null()) {
    request.headers["content-type"] = "application/json";
    request.body = dump(body);
  }
  Duration timeout = kTimeout;
  std::ignore = arguments_.read("--timeout", timeout, parse_duration);
  const auto response = ask(std::move(request), [&](const net::Address& server, const net::Request& prepared) {
    return net::fetch(server, prepared, std::clamp<Duration>(timeout, 2s, kTimeout));
  });
  if (!response) return propagate(response);
  Json answer = parse_or_discard(response->body);
  if (answer.is_discarded()) return not_berth(*response);
  return answer;
}

Result<> Client::follow(const Path& path, const Query& query,
                        const std::function<void(std::string_view)>& on_data) const {
  const auto send = [&](const net::Address& server, const net::Request& prepared) {
    return net::follow(server, prepared, kTimeout, [&](std::string_view data) {
      on_data(data);
      return std::fflush(stdout) == 0;
    });
  };
  return ask({"GET", path, query}, send).map([](const net::Response& /*ended*/) {});
}

Result<std::pair<net::Address, net::Request>> Client::prepare_web_socket(const Path& path) const {
  std::pair<net::Address, net::Request> chosen;
  const auto probe = [&](const net::Address& server, const net::Request& prepared) {
    chosen = {server, prepared};
    return net::fetch(server, {.path = {"health"}}, kTimeout);
  };
  return ask({"GET", path}, probe).map([&](const net::Response& /*alive*/) { return chosen; });
}

Client::Path deployment_path(const std::string& name, const std::string& action) {
  const std::size_t slash = name.find('/');
  Client::Path path{"projects", slash == std::string::npos ? "-" : name.substr(0, slash), "deployments",
                    name.substr(slash + 1)};
  if (!action.empty()) path.push_back(action);
  return path;
}

tl::unexpected<Error> no_deployment_or_pod(const std::string& name) {
  return fail(ErrorCode::NotFound, "there is no deployment or pod {}; `berth pods` lists them", quote(name));
}

}  // namespace berth::cli
