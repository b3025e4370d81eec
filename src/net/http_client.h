#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string_view>

#include "net/http.h"
#include "net/loop.h"

namespace berth::net {

/// Makes one request and waits for the whole answer. Fails only where there is none within `patience`.
[[nodiscard]] Outcome<Response> fetch(const Address& address, const Request& request,
                                      std::chrono::milliseconds patience);

/// The same, but the body of a 200 is handed over as it arrives, for as long as it lasts and `on_data` returns true.
[[nodiscard]] Outcome<Response> follow(const Address& address, const Request& request,
                                       std::chrono::milliseconds patience,
                                       const std::function<bool(std::string_view)>& on_data);

/// Makes one request without blocking, and gives the status of the answer. The body is not read.
[[nodiscard]] std::unique_ptr<Pending> fetch_status(Loop& loop, const Address& address, const Request& request,
                                                    std::chrono::milliseconds patience,
                                                    std::function<void(Outcome<int>)> done);

}  // namespace berth::net
