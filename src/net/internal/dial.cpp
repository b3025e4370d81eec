#include "net/internal/dial.h"

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include <deque>
#include <optional>

namespace berth::net {
namespace {

using asio::ip::tcp;
using AnyProtocol = asio::generic::stream_protocol;

class Dial final : public Pending {
 public:
  Dial(Loop& loop, const Address& address, DialTimeouts timeout, std::function<void(Dialled)> done)
      : loop_(loop), address_(address), timeout_(timeout), done_(std::move(done)) {
    deadline_.set(timeout.connecting, [this] { fail(Failure(asio::error::timed_out).message()); });
    Failure is_a_name;
    const auto literal = asio::ip::make_address(address.host, is_a_name);
    if (address.socket.empty() && is_a_name) {
      resolve();
      return;
    }
    if (address.socket.empty()) {  // This spares the resolver's thread.
      endpoints_.emplace_back(tcp::endpoint(literal, address.port));
    } else if (address.socket.size() < sizeof(sockaddr_un::sun_path)) {
      endpoints_.emplace_back(asio::local::stream_protocol::endpoint(address.socket));
    }
    loop.post(while_alive(alive_, [this] { try_next(asio::error::name_too_long); }));
  }

 private:
  void resolve() {
    resolver_.async_resolve(address_.host, std::to_string(address_.port), tcp::resolver::numeric_service,
                            while_alive(alive_, [this](Failure failure, const tcp::resolver::results_type& found) {
                              for (const auto& entry : found) endpoints_.emplace_back(entry.endpoint());
                              try_next(failure ? failure : asio::error::host_not_found);
                            }));
  }

  // A socket that Asio opened would be inheritable.
  void try_next(Failure last) {
    if (endpoints_.empty()) return fail(last.message());
    const AnyProtocol::endpoint endpoint = endpoints_.front();
    endpoints_.pop_front();
    socket_.close(last);
    const int descriptor = ::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0) return try_next({errno, boost::system::system_category()});
    if (socket_.assign(endpoint.protocol(), descriptor, last)) {
      ::close(descriptor);
      return try_next(last);
    }
    if (address_.socket.empty()) socket_.set_option(tcp::no_delay(true), last);
    socket_.async_connect(endpoint, while_alive(alive_, [this](Failure failure) { on_connected(failure); }));
  }

  void on_connected(Failure failure) {
    // Asio reports a Unix socket whose queue is full as connected.
    if (!failure && !address_.socket.empty()) socket_.remote_endpoint(failure);
    if (failure) return try_next(failure);
    transport_.emplace(loop_, socket_.release());
    if (!address_.tls) return finish(std::move(*transport_));
    auto session = Tls::client(transport_->descriptor(), address_);
    if (!session) return fail(session.error());
    deadline_.set(timeout_.tls, [this] { fail("the TLS handshake took too long"); });
    transport_->secure(std::move(*session),
                       while_alive(alive_, [this](Failure refused, std::size_t /*bytes*/) { on_secured(refused); }));
  }

  void on_secured(Failure failure) {
    if (!failure) return finish(std::move(*transport_));
    if (const std::string& verification_error = transport_->tls()->verification_error(); !verification_error.empty()) {
      return finish(tl::unexpected(DialFailure{verification_error, /*wrong_server=*/true}));
    }
    const bool hung_up = failure == asio::error::eof || failure == asio::error::connection_reset;
    fail(hung_up ? "it hung up during the TLS handshake; if it serves plain HTTP, use http:// (or etcd:// for a store)"
                 : failure.message());
  }

  void fail(const std::string& cause) { finish(tl::unexpected(DialFailure{cause})); }

  void finish(Dialled outcome) {
    alive_.reset();
    deadline_.cancel();
    transport_.reset();
    Failure ignored;
    socket_.close(ignored);
    std::exchange(done_, nullptr)(std::move(outcome));
  }

  Loop& loop_;
  Address address_;
  DialTimeouts timeout_;
  std::function<void(Dialled)> done_;
  tcp::resolver resolver_{loop_.impl().io};
  AnyProtocol::socket socket_{loop_.impl().io};
  std::optional<Transport> transport_;
  Timer deadline_{loop_};
  std::deque<AnyProtocol::endpoint> endpoints_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace

std::unique_ptr<Pending> dial(Loop& loop, const Address& address, DialTimeouts timeout,
                              std::function<void(Dialled)> done) {
  return std::make_unique<Dial>(loop, address, timeout, std::move(done));
}

}  // namespace berth::net
