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

/// Whether a port counts as free while connections of a server that has gone are still closing on it. Only a program
/// that sets SO_REUSEADDR can listen there, and only if that server had set it too.
enum class Lingering { Blocks, Allowed };

/// Whether a program could listen on the TCP port now, on every interface, over IPv4 and IPv6.
[[nodiscard]] bool is_port_free(Loop& loop, std::uint16_t port, Lingering lingering = Lingering::Blocks);

}  // namespace berth::net
