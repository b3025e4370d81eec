#include "net/probe.h"

// clang-format off
#include "net/internal/dial.h"
#include <boost/asio/ip/tcp.hpp>
// clang-format on

namespace berth::net {

std::unique_ptr<Pending> probe(Loop& loop, const Address& address, std::chrono::milliseconds timeout,
                               std::function<void(Outcome<void>)> done) {
  return dial(loop, address, {timeout}, [done = std::move(done)](const Dialled& dialled) {
    done(dialled ? Outcome<void>() : tl::unexpected(dialled.error().cause));
  });
}

bool is_port_free(Loop& loop, std::uint16_t port) {
  using asio::ip::tcp;
  tcp::socket socket(loop.impl().io);
  Failure failure;
  socket.open(tcp::v4(), failure);
  if (!failure) socket.bind({tcp::v4(), port}, failure);
  return !failure;
}

}  // namespace berth::net
