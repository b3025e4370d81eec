#include "cli/client.h"

#include <fstream>

#include "cli/environment.h"
#include "model/names.h"
#include "model/quantity.h"
#include "model/text.h"
#include "model/time.h"
#include "net/http_client.h"

namespace berth::cli {
namespace {

constexpr Duration kPatience = 5min;

std::string first_line(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

Result<Json> judge(const net::Address& address, const net::Outcome<net::Response>& outcome) {
  if (!outcome) {
    return fail(ErrorCode::Unavailable,
                "{}\nStart a server with `berth server`, or name one with --addr or BERTH_ADDR.", outcome.error());
  }
  Json body = parse_or_discard(outcome->body);
  if (outcome->status < 300 && !body.is_discarded()) return body;
  if (!body.is_object() || !body["error"].is_object()) {
    return fail(ErrorCode::Unavailable, "{} answered {}, and not as a Berth server does", address.url(),
                outcome->status);
  }
  const ErrorCode code = named<ErrorCode>(text(body["error"]["code"])).value_or(ErrorCode::Invalid);
  return fail(code, "{}{}", text(body["error"]["message"]),
              outcome->status == 401 ? "\nPass it with --token or BERTH_TOKEN." : "");
}

}  // namespace

Result<Client::Prepared> Client::prepare(const Path& path, const Query& query) const {
  const std::filesystem::path local = default_directory("server");
  const std::string local_address = first_line(local / "address");
  std::string address = arguments_.get("--addr", environment("BERTH_ADDR"));
  if (address.empty()) address = local_address.empty() ? "127.0.0.1" : local_address;
  const auto parsed = net::Address::parse(address, kDefaultPort);
  if (!parsed) return invalid("the server's address: {}", parsed.error());
  if (!parsed->is_loopback())
    return invalid("{} is not a loopback address, and the token would reach it without TLS", parsed->url());

  std::string token(trim(arguments_.get("--token", environment("BERTH_TOKEN"))));
  if (token.empty()) token = first_line(local / "admin.token");
  if (printable(token) != token) return invalid("the token holds a control character");
  net::Request request{.path = {"api", "v1"}, .query = query, .headers = {{"authorization", "Bearer " + token}}};
  request.path.insert(request.path.end(), path.begin(), path.end());
  return Prepared{*parsed, std::move(request)};
}

Result<Json> Client::call(const std::string& method, const Path& path, const Json& body, const Query& query) const {
  auto prepared = prepare(path, query);
  if (!prepared) return pass(prepared);
  prepared->request.method = method;
  if (!body.is_null()) {
    prepared->request.headers["content-type"] = "application/json";
    prepared->request.body = dump(body);
  }
  Duration patience = kPatience;
  std::ignore = arguments_.read("--timeout", patience, parse_duration);
  return judge(prepared->address,
               net::fetch(prepared->address, prepared->request, std::clamp<Duration>(patience, 5s, kPatience)));
}

Result<> Client::follow(const Path& path, const Query& query,
                        const std::function<void(std::string_view)>& on_data) const {
  const auto prepared = prepare(path, query);
  if (!prepared) return pass(prepared);
  const auto outcome = net::follow(prepared->address, prepared->request, kPatience, [&](std::string_view data) {
    on_data(data);
    return std::fflush(stdout) == 0;
  });
  if (outcome && outcome->status == 200) return {};
  return pass(judge(prepared->address, outcome));
}

Client::Path deployment_path(const std::string& name, const std::string& action) {
  const std::size_t slash = name.find('/');
  Client::Path path{"projects", slash == std::string::npos ? "-" : name.substr(0, slash), "deployments",
                    name.substr(slash + 1)};
  if (!action.empty()) path.push_back(action);
  return path;
}

Result<int> present(const Arguments& arguments, const Result<Json>& reply,
                    const std::function<void(const Json&)>& show) {
  if (!reply) return pass(reply);
  if (arguments.json()) {
    print_json(*reply);
  } else {
    show(*reply);
  }
  return kDone;
}

void print_json(const Json& value) { fmt::print("{}\n", dump(value, 2)); }

std::string text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "-" : dump(value);
}

std::string qualified(const Json& view, const char* member) {
  const std::string project = text(view.at("project"));
  return (project == "default" ? "" : project + '/') + text(view.at(member));
}

std::string clock_time(const Json& time) { return text(time).substr(0, 10) + ' ' + text(time).substr(11, 8); }

}  // namespace berth::cli
