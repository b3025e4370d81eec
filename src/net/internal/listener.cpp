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
/// The most connections accepted in one turn of the loop. It is many, since a client that finds the kernel's queue full
/// waits a second or more before it tries again; and not all, so that established connections are still served.
constexpr int kAcceptBatch = 256;
/// How long a connection may be idle before it is evicted. Under load honest clients are slow too, and an evicted one
/// reconnects and evicts another.
constexpr std::chrono::seconds kGraceWhenFull{5};
constexpr std::chrono::seconds kGraceWithoutDescriptors{1};

std::string spell_peer(const asio::ip::address& peer) {
  if (!peer.is_v6() || !peer.to_v6().is_v4_mapped()) return peer.to_string();
  return asio::ip::make_address_v4(asio::ip::v4_mapped, peer.to_v6()).to_string();
}

class Acceptor final : public Listener {
 public:
  Acceptor(Loop& loop, const tcp::endpoint& endpoint, IdleConnections& idle, Handler on_connection)
      : acceptor_(loop.impl().io, endpoint.protocol()),
        pause_(loop),
        idle_(idle),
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
    for (int taken = 0; taken < kAcceptBatch && has_pending_connection(); ++taken) {
      if (!accept_one()) return pause_.set(kAcceptPause, [this] { accept_waiting(); });
    }
    await_connection();
  }

  /// Checked before `accept`, which fails for lack of descriptors even when no connection is waiting. That would evict
  /// one for nothing.
  bool has_pending_connection() {
    pollfd probe{acceptor_.native_handle(), POLLIN, 0};
    return ::poll(&probe, 1, 0) != 0;
  }

  /// Returns false if accepting must pause.
  bool accept_one() {
    if (idle_.is_full() && !idle_.evict(kGraceWhenFull)) return false;
    tcp::endpoint peer;
    auto size = static_cast<socklen_t>(peer.capacity());
    const int descriptor = accept4(acceptor_.native_handle(), peer.data(), &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (descriptor < 0) {
      return errno == EMFILE || errno == ENFILE ? idle_.evict(kGraceWithoutDescriptors)
                                                : errno == EAGAIN || errno == ECONNABORTED;
    }
    on_connection_(descriptor, spell_peer(peer.address()));
    return true;
  }

  tcp::acceptor acceptor_;
  Timer pause_;
  IdleConnections& idle_;
  Handler on_connection_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace

Outcome<std::unique_ptr<Listener>> Listener::open(Loop& loop, const Address& address, IdleConnections& idle,
                                                  Handler on_connection) {
  if (!address.socket.empty()) return tl::unexpected("cannot listen on " + address.url() + ": only TCP is served");
  try {
    const auto found = tcp::resolver(loop.impl().io)
                           .resolve(address.host, std::to_string(address.port),
                                    tcp::resolver::passive | tcp::resolver::numeric_service);
    return std::make_unique<Acceptor>(loop, *found.begin(), idle, std::move(on_connection));
  } catch (const boost::system::system_error& error) {
    return tl::unexpected("cannot listen on " + address.authority() + ": " + error.code().message());
  }
}

}  // namespace berth::net
