#include "net/socket.h"

#include <fcntl.h>

#include <deque>

namespace berth::net {
namespace {

/// A failure such as EMFILE leaves the connection waiting, so trying again at once would spin.
constexpr std::chrono::milliseconds kAcceptPause{100};

void close_on_exec(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

void tune(Socket& socket) {
  close_on_exec(socket.native_handle());
  Failure ignored;
  socket.set_option(tcp::no_delay(true), ignored);
}

/// Wraps a callback so that it is dropped once `alive` has gone.
template <class Callback>
auto while_alive(const std::shared_ptr<void>& alive, Callback callback) {
  return [weak = std::weak_ptr(alive), callback = std::move(callback)]<class... Args>(Args&&... args) {
    if (!weak.expired()) callback(std::forward<Args>(args)...);
  };
}

class Dial final : public Pending {
 public:
  Dial(Loop& loop, const Address& address, std::chrono::milliseconds patience,
       std::function<void(Outcome<Socket>)> done)
      : resolver_(loop.impl().io), socket_(loop.impl().io), deadline_(loop), done_(std::move(done)) {
    deadline_.set(patience, [this] { finish(asio::error::timed_out); });
    Failure is_a_name;
    const auto literal = asio::ip::make_address(address.host, is_a_name);
    if (is_a_name) {
      resolve(address);
    } else {  // This spares the resolver's thread.
      endpoints_.emplace_back(literal, address.port);
      loop.post(while_alive(alive_, [this] { try_next({}); }));
    }
  }

 private:
  void resolve(const Address& address) {
    resolver_.async_resolve(address.host, std::to_string(address.port), tcp::resolver::numeric_service,
                            while_alive(alive_, [this](Failure failure, const tcp::resolver::results_type& found) {
                              endpoints_.assign(found.begin(), found.end());
                              try_next(failure ? failure : asio::error::host_not_found);
                            }));
  }

  // Asio's own loop over endpoints would leave each socket inheritable while it connects.
  void try_next(Failure last) {
    if (endpoints_.empty()) return finish(last);
    const tcp::endpoint endpoint = endpoints_.front();
    endpoints_.pop_front();
    socket_.close(last);
    if (socket_.open(endpoint.protocol(), last)) return try_next(last);
    tune(socket_);
    socket_.async_connect(endpoint,
                          while_alive(alive_, [this](Failure failure) { failure ? try_next(failure) : finish({}); }));
  }

  void finish(Failure failure) {
    alive_.reset();
    deadline_.cancel();
    Outcome<Socket> outcome = std::move(socket_);
    if (failure) outcome = tl::unexpected(failure.message());
    std::exchange(done_, nullptr)(std::move(outcome));
  }

  tcp::resolver resolver_;
  Socket socket_;
  Timer deadline_;
  std::deque<tcp::endpoint> endpoints_;
  std::function<void(Outcome<Socket>)> done_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

class Acceptor final : public Listener {
 public:
  Acceptor(Loop& loop, const tcp::endpoint& endpoint, std::function<void(Socket)> on_connection)
      : acceptor_(loop.impl().io, endpoint, /*reuse_addr=*/true),
        pause_(loop),
        on_connection_(std::move(on_connection)) {
    close_on_exec(acceptor_.native_handle());
    await_connection();
  }

  [[nodiscard]] std::uint16_t port() const override { return acceptor_.local_endpoint().port(); }

 private:
  // Accepting inside the callback leaves no turn of the loop in which a child could inherit the socket.
  void await_connection() {
    acceptor_.non_blocking(true);
    acceptor_.async_wait(tcp::acceptor::wait_read,
                         while_alive(alive_, [this](Failure /*seen_again*/) { accept_waiting(); }));
  }

  void accept_waiting() {
    Failure failure;
    for (Socket socket = acceptor_.accept(failure); !failure; socket = acceptor_.accept(failure)) {
      tune(socket);
      on_connection_(std::move(socket));
    }
    if (failure == asio::error::would_block) return await_connection();
    pause_.set(kAcceptPause, [this] { accept_waiting(); });
  }

  tcp::acceptor acceptor_;
  Timer pause_;
  std::function<void(Socket)> on_connection_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace

std::unique_ptr<Pending> dial(Loop& loop, const Address& address, std::chrono::milliseconds patience,
                              std::function<void(Outcome<Socket>)> done) {
  return std::make_unique<Dial>(loop, address, patience, std::move(done));
}

Outcome<std::unique_ptr<Listener>> Listener::open(Loop& loop, const Address& address,
                                                  std::function<void(Socket)> on_connection) {
  try {
    const auto found = tcp::resolver(loop.impl().io)
                           .resolve(address.host, std::to_string(address.port),
                                    tcp::resolver::passive | tcp::resolver::numeric_service);
    return std::make_unique<Acceptor>(loop, *found.begin(), std::move(on_connection));
  } catch (const boost::system::system_error& error) {
    return tl::unexpected("cannot listen on " + address.authority() + ": " + error.code().message());
  }
}

}  // namespace berth::net
