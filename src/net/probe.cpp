#include "net/probe.h"

// clang-format off
#include "net/internal/dial.h"
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
// clang-format on

namespace berth::net {

std::unique_ptr<Pending> probe(Loop& loop, const Address& address, std::chrono::milliseconds timeout,
                               std::function<void(Outcome<void>)> done) {
  return dial(loop, address, {timeout}, [done = std::move(done)](const Dialled& dialled) {
    done(dialled ? Outcome<void>() : tl::unexpected(dialled.error().cause));
  });
}

bool is_port_free(Loop& loop, std::uint16_t port, Lingering lingering) {
  using asio::ip::tcp;
  tcp::socket socket(loop.impl().io);
  Failure failure;
  const bool dual_stack = !socket.open(tcp::v6(), failure);
  if (dual_stack) {
    socket.set_option(asio::ip::v6_only(false), failure);
  } else {
    socket.open(tcp::v4(), failure);
  }
  if (!failure) socket.set_option(tcp::socket::reuse_address(lingering == Lingering::Allowed), failure);
  if (!failure) socket.bind({dual_stack ? tcp::v6() : tcp::v4(), port}, failure);
  return !failure;
}

}  // namespace berth::net
