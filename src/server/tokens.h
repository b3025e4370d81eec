#pragma once

#include <string>

#include "model/records.h"
#include "net/http.h"

namespace berth {

/// What a request's bearer token allows.
enum class Access {
  None,
  /// To join as a worker, and nothing else.
  Join,
  /// To be the agent of the server's own machine.
  Local,
  Admin,
};

/// That many random bytes, in hexadecimal.
[[nodiscard]] std::string random_hex(std::size_t bytes);
[[nodiscard]] std::string new_token(std::string_view purpose);
[[nodiscard]] Access access_of(const net::Request& request, const Credentials& credentials,
                               const std::string& local_token);

}  // namespace berth
