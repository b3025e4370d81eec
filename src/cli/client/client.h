#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cli/command.h"
#include "formats/json.h"
#include "net/http_client.h"

namespace berth::cli {

/// Calls the routes under /api/v1 of the server that the arguments and the environment name.
class Client {
 public:
  using Path = std::vector<std::string>;
  using Query = std::map<std::string, std::string>;

  explicit Client(const Arguments& arguments) : arguments_(arguments) {}

  [[nodiscard]] Result<Json> get(const Path& path, const Query& query = {}) const {
    return call("GET", path, {}, query);
  }
  [[nodiscard]] Result<Json> post(const Path& path, const Json& body = {}, const Query& query = {}) const {
    return call("POST", path, body, query);
  }
  [[nodiscard]] Result<Json> call(const std::string& method, const Path& path, const Json& body,
                                  const Query& query) const;
  /// Hands over the body piece by piece, for as long as it lasts.
  [[nodiscard]] Result<> follow(const Path& path, const Query& query,
                                const std::function<void(std::string_view)>& on_data) const;
  /// The server that answers, and the request with which to open a WebSocket to it.
  [[nodiscard]] Result<std::pair<net::Address, net::Request>> prepare_web_socket(const Path& path) const;

 private:
  using Send = std::function<net::CallResult(const net::Address&, const net::Request&)>;
  /// Tries each server in turn, for as long as it is safe to send the request again. Any answer but a success is an
  /// error.
  [[nodiscard]] Result<net::Response> ask(net::Request request, const Send& send) const;

  const Arguments& arguments_;
};

/// The error that a server's refusal holds.
[[nodiscard]] tl::unexpected<Error> refusal_in(const net::Response& response);

/// The route of a deployment, given as `project/name` or `name`, with `action` after it if that is not empty.
[[nodiscard]] Client::Path deployment_path(const std::string& name, const std::string& action = "");

/// The error of a command whose argument may name either, when it names neither.
[[nodiscard]] tl::unexpected<Error> no_deployment_or_pod(const std::string& name);

}  // namespace berth::cli
