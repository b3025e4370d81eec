#pragma once

// Boost 1.81's Asio uses std::exchange without including its header.
// clang-format off
#include <utility>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
// clang-format on

#include <deque>
#include <mutex>

#include "net/loop.h"

namespace boost::asio {
class thread_pool;
}

namespace berth::net {

namespace asio = boost::asio;
using Failure = boost::system::error_code;

struct Loop::Impl {
  /// The hint of 1 says that one thread runs it. It keeps its locks all the same, which `post` from other threads
  /// needs.
  asio::io_context io{1};
  asio::signal_set interrupts{io};
  std::function<void()> on_interrupt;
  std::shared_ptr<asio::thread_pool> background;
  std::mutex urgent_mutex;
  std::deque<std::function<void()>> urgent;

  void await_interrupt();
  /// Returns false where there is none.
  bool run_one_urgent();
};

/// Wraps a callback so that it is dropped once `alive` has gone.
template <class Callback>
auto while_alive(const std::shared_ptr<void>& alive, Callback callback) {
  return [weak = std::weak_ptr(alive), callback = std::move(callback)]<class... Args>(Args&&... args) {
    if (!weak.expired()) callback(std::forward<Args>(args)...);
  };
}

}  // namespace berth::net
