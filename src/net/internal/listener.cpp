#include "net/internal/listener.h"

// clang-format off
#include "net/internal/loop_impl.h"
#include <boost/asio/ip/tcp.hpp>
// clang-format on
#include <fcntl.h>
#include <poll.h>

#include <limits>

namespace berth::net {
namespace {

using asio::ip::tcp;

/// A connection that cannot be taken stays ready, so trying again at once would spin.
constexpr std::chrono::milliseconds kAcceptPause{50};
/// For each turn of the loop. Handshakes then keep up with arrivals, and those who are in are still served.
constexpr int kAcceptBatch = 16;
/// In a rush honest clients are slow too, and those that are evicted come back to evict others.
constexpr std::chrono::seconds kGraceWhenFull{5};
constexpr std::chrono::seconds kGraceWithoutDescriptors{1};

std::string spell_peer(const asio::ip::address& peer) {
  if (!peer.is_v6() || !peer.to_v6().is_v4_mapped()) return peer.to_string();
  return asio::ip::make_address_v4(asio::ip::v4_mapped, peer.to_v6()).to_string();
}

class Acceptor final : public Listener {
 public:
  Acceptor(Loop& loop, const tcp::endpoint& endpoint, WaitingRoom& room, Handler on_connection)
      : acceptor_(loop.impl().io, endpoint.protocol()),
        pause_(loop),
        room_(room),
        on_connection_(std::move(on_connection)) {
    fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
    acceptor_.set_option(tcp::acceptor::reuse_address(true));
    acceptor_.set_option(tcp::no_delay(true));  // Connections inherit it.
    acceptor_.non_blocking(true);
    acceptor_.bind(endpoint);
    acceptor_.listen(std::numeric_limits<int>::max());  // The system lowers it to its limit.
    await_connection();
  }

  [[nodiscard]] std::uint16_t port() const override { return acceptor_.local_endpoint().port(); }

 private:
  void await_connection() {
    acceptor_.async_wait(tcp::acceptor::wait_read,
                         while_alive(alive_, [this](Failure /*seen_again*/) { accept_waiting(); }));
  }

  void accept_waiting() {
    for (int taken = 0; taken < kAcceptBatch && has_newcomer(); ++taken) {
      if (!accept_one()) return pause_.set(kAcceptPause, [this] { accept_waiting(); });
    }
    await_connection();
  }

  /// Asked first, since `accept` runs out of descriptors even when nobody is there to evict another for.
  bool has_newcomer() {
    pollfd probe{acceptor_.native_handle(), POLLIN, 0};
    return ::poll(&probe, 1, 0) != 0;
  }

  /// Whether to go on.
  bool accept_one() {
    if (room_.is_full() && !room_.evict(kGraceWhenFull)) return false;
    tcp::endpoint peer;
    auto size = static_cast<socklen_t>(peer.capacity());
    const int descriptor = accept4(acceptor_.native_handle(), peer.data(), &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (descriptor < 0) {
      return errno == EMFILE || errno == ENFILE ? room_.evict(kGraceWithoutDescriptors)
                                                : errno == EAGAIN || errno == ECONNABORTED;
    }
    on_connection_(descriptor, spell_peer(peer.address()));
    return true;
  }

  tcp::acceptor acceptor_;
  Timer pause_;
  WaitingRoom& room_;
  Handler on_connection_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace

Outcome<std::unique_ptr<Listener>> Listener::open(Loop& loop, const Address& address, WaitingRoom& room,
                                                  Handler on_connection) {
  if (!address.socket.empty()) return tl::unexpected("cannot listen on " + address.url() + ": only TCP is served");
  try {
    const auto found = tcp::resolver(loop.impl().io)
                           .resolve(address.host, std::to_string(address.port),
                                    tcp::resolver::passive | tcp::resolver::numeric_service);
    return std::make_unique<Acceptor>(loop, *found.begin(), room, std::move(on_connection));
  } catch (const boost::system::system_error& error) {
    return tl::unexpected("cannot listen on " + address.authority() + ": " + error.code().message());
  }
}

}  // namespace berth::net
