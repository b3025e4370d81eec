#include "net/http_client.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>

#include <limits>
#include <optional>

#include "net/wire.h"

namespace berth::net {
namespace {

WireRequest to_wire(const Address& address, const Request& request) {
  WireRequest wire;
  wire.method_string(request.method);
  wire.target(target_of(request));
  wire.set(http::field::host, address.authority());
  wire.keep_alive(false);
  set_headers(wire, request.headers);
  wire.body() = request.body;
  wire.prepare_payload();
  return wire;
}

/// One request and its answer, on a connection of its own.
class Call : public std::enable_shared_from_this<Call> {
 public:
  struct Options {
    std::chrono::milliseconds patience;
    bool head_only = false;
    /// Takes the body of a 200, which then has no deadline.
    std::function<bool(std::string_view)> on_data;
    std::function<void(Outcome<Response>)> done;
  };

  Call(Loop& loop, const Address& address, const Request& request, Options options)
      : address_(address), request_(to_wire(address, request)), options_(std::move(options)), deadline_(loop) {
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
    parser_.skip(request_.method() == http::verb::head);
    deadline_.set(options_.patience, [this] { fail("no answer from ", "it took too long"); });
    dialling_ = dial(loop, address, options_.patience, [this](Outcome<Socket> socket) { send(std::move(socket)); });
  }

  void abandon() {
    options_.done = nullptr;
    dialling_.reset();
    deadline_.cancel();
    if (transport_) transport_->close();
  }

 private:
  void send(Outcome<Socket> socket) {
    if (!socket) return fail("cannot connect to ", socket.error());
    transport_.emplace(std::move(*socket));
    buffer_.reserve(kBulkReadBytes);
    // A server may answer and hang up before it has read everything, so a failed write still leaves an answer to read.
    http::async_write(*transport_, request_, [self = shared_from_this()](Failure, std::size_t) { self->read(); });
  }

  void read() {
    http::async_read_some(*transport_, buffer_, parser_,
                          [self = shared_from_this()](Failure failure, std::size_t) { self->on_read(failure); });
  }

  void on_read(Failure failure) {
    if (!options_.done) return;
    if (failure) return fail("lost the connection to ", failure.message());
    if (!parser_.is_header_done()) return read();
    if (!options_.head_only && pass_on() && !parser_.is_done()) return read();
    auto& answer = parser_.get();
    finish(Response{static_cast<int>(answer.result_int()), headers_of(answer), std::move(answer.body())});
  }

  /// Whether more of the body is wanted.
  bool pass_on() {
    if (!options_.on_data || parser_.get().result() != http::status::ok) return true;
    deadline_.cancel();
    const std::string piece = std::exchange(parser_.get().body(), {});
    return piece.empty() || options_.on_data(piece);
  }

  void fail(const std::string& what, const std::string& cause) {
    finish(tl::unexpected(what + address_.url() + ": " + cause));
  }

  void finish(Outcome<Response> outcome) {
    const auto done = std::move(options_.done);
    abandon();
    done(std::move(outcome));
  }

  Address address_;
  WireRequest request_;
  Options options_;
  Timer deadline_;
  std::unique_ptr<Pending> dialling_;
  std::optional<Transport> transport_;
  beast::flat_buffer buffer_;
  http::response_parser<http::string_body> parser_;
};

class PendingCall final : public Pending {
 public:
  PendingCall(Loop& loop, const Address& address, const Request& request, Call::Options options)
      : call_(std::make_shared<Call>(loop, address, request, std::move(options))) {}
  ~PendingCall() override { call_->abandon(); }

 private:
  std::shared_ptr<Call> call_;
};

}  // namespace

Outcome<Response> fetch(const Address& address, const Request& request, std::chrono::milliseconds patience) {
  return follow(address, request, patience, nullptr);
}

Outcome<Response> follow(const Address& address, const Request& request, std::chrono::milliseconds patience,
                         const std::function<bool(std::string_view)>& on_data) {
  Loop loop;
  Outcome<Response> result;
  const auto done = [&](Outcome<Response> outcome) {
    result = std::move(outcome);
    loop.stop();
  };
  const PendingCall call(loop, address, request, {.patience = patience, .on_data = on_data, .done = done});
  loop.run();
  return result;
}

std::unique_ptr<Pending> fetch_status(Loop& loop, const Address& address, const Request& request,
                                      std::chrono::milliseconds patience, std::function<void(Outcome<int>)> done) {
  auto on_head = [done = std::move(done)](const Outcome<Response>& head) {
    done(head ? Outcome<int>(head->status) : tl::unexpected(head.error()));
  };
  return std::make_unique<PendingCall>(
      loop, address, request, Call::Options{.patience = patience, .head_only = true, .done = std::move(on_head)});
}

}  // namespace berth::net
