#pragma once

#include <string>
#include <string_view>

#include "formats/json.h"
#include "model/result.h"
#include "net/http.h"

namespace berth {

/// What a route's handler returns. An error is sent as `error_response` makes it.
using Reply = Result<net::Response>;

[[nodiscard]] net::Response json_response(const Json& body, int status = 200);
[[nodiscard]] Reply json_reply(const Result<Json>& body);
/// The body is `{"error": {"code": ..., "message": ...}}`.
[[nodiscard]] net::Response error_response(int status, std::string_view code, const std::string& message);
/// The same, with the HTTP status that goes with the error's code.
[[nodiscard]] net::Response error_response(const Error& error);

}  // namespace berth
