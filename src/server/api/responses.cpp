#include "server/api/responses.h"

#include <array>

namespace berth {

net::Response json_response(const Json& body, int status) {
  return {status, {{"content-type", "application/json"}}, dump(body) + '\n'};
}

Reply json_reply(const Result<Json>& body) {
  return body.map([](const Json& value) { return json_response(value); });
}

net::Response error_response(int status, std::string_view code, const std::string& message) {
  net::Response response = json_response({{"error", {{"code", code}, {"message", message}}}}, status);
  if (status == 401) response.headers["www-authenticate"] = "Bearer";
  return response;
}

net::Response error_response(const Error& error) {
  constexpr std::array<int, kNames<ErrorCode>.size()> kStatuses{400, 404, 409, 401, 503, 504, 403, 409};
  return error_response(kStatuses[static_cast<std::size_t>(error.code)], name_of(error.code), error.message);
}

}  // namespace berth
