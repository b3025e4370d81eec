#pragma once

#include <string>

#include "model/credentials.h"
#include "net/http.h"

namespace berth {

/// That many random bytes, in hexadecimal.
[[nodiscard]] std::string random_hex(std::size_t bytes);
[[nodiscard]] std::string new_token(std::string_view purpose);
[[nodiscard]] Access access_of(const net::Request& request, const Credentials& credentials,
                               const std::string& local_token);

}  // namespace berth
