#include "net/probe.h"

#include "net/socket.h"

namespace berth::net {

std::unique_ptr<Pending> probe(Loop& loop, const Address& address, std::chrono::milliseconds patience,
                               std::function<void(Outcome<void>)> done) {
  return dial(loop, address, patience, [done = std::move(done)](const Outcome<Socket>& socket) {
    done(socket ? Outcome<void>() : tl::unexpected(socket.error()));
  });
}

bool is_port_free(Loop& loop, std::uint16_t port) {
  Socket socket(loop.impl().io);
  Failure failure;
  socket.open(tcp::v4(), failure);
  if (!failure) socket.bind({tcp::v4(), port}, failure);
  return !failure;
}

}  // namespace berth::net
