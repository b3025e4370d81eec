#pragma once

#include "net/internal/socket_thread.h"

namespace berth::net {

/// A request that has been read on a SocketThread.
struct Arrival {
  SocketThread::Id id = 0;
  Request request;
  std::string peer;
  bool wants_web_socket = false;
};

/// Stands on `loop` for the thread's exchange of that number, and so do the stream and the socket that it makes.
[[nodiscard]] std::shared_ptr<Exchange> make_remote_exchange(Loop& loop, std::shared_ptr<SocketThread> thread,
                                                             Arrival arrival);

}  // namespace berth::net
