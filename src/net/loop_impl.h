#pragma once

// Boost 1.81's Asio uses std::exchange without including its header.
// clang-format off
#include <utility>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
// clang-format on

#include "net/loop.h"

// Private to net/.
namespace berth::net {

namespace asio = boost::asio;
using Failure = boost::system::error_code;

struct Loop::Impl {
  asio::io_context io{1};
  asio::signal_set interrupts{io};
  std::function<void()> on_interrupt;

  void await_interrupt();
};

}  // namespace berth::net
