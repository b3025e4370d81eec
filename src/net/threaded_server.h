#pragma once

#include "net/http_server.h"

namespace berth::net {

/// May answer a request without troubling the loop.
using QuickAnswer = std::function<std::optional<Response>(const Request& request)>;

/// As `HttpServer::listen`, but accepting, TLS, parsing, sending and pings have a thread of their own, and so go on
/// while the loop is busy. It starts when the loop does.
///
/// `quick_answer`, `options.on_head` and `options.refusal` are called on that thread. All else is called on the loop,
/// in the order in which it arrived, and is used only there. Destroying the server ends every connection.
[[nodiscard]] Outcome<std::unique_ptr<HttpServer>> listen_on_own_thread(Loop& loop, HttpServer::Options options,
                                                                        QuickAnswer quick_answer);

}  // namespace berth::net
