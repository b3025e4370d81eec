#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "net/http.h"
#include "net/loop.h"

namespace berth::net {

/// Finds out whether anything accepts a TCP connection at the address, and hangs up.
[[nodiscard]] std::unique_ptr<Pending> probe(Loop& loop, const Address& address, std::chrono::milliseconds timeout,
                                             std::function<void(Outcome<void>)> done);

/// Whether a program could listen on the TCP port now, on every interface.
[[nodiscard]] bool is_port_free(Loop& loop, std::uint16_t port);

}  // namespace berth::net
