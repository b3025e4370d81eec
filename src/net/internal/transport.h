#pragma once

// clang-format off
#include "net/internal/loop_impl.h"
#include <boost/asio/buffer.hpp>
#include <boost/container/static_vector.hpp>
// clang-format on

#include <memory>

#include "net/internal/tls.h"

namespace berth::net {

/// Like a `std::function`, but it takes Beast's handlers, which cannot be copied.
class Completion {
 public:
  template <class Handler>
  Completion(Handler handler) : held_(std::make_unique<Holder<Handler>>(std::move(handler))) {}

  void operator()(Failure failure, std::size_t bytes) const { held_->call(failure, bytes); }

 private:
  struct Held {
    virtual ~Held() = default;
    virtual void call(Failure failure, std::size_t bytes) = 0;
  };
  template <class Handler>
  struct Holder final : Held {
    explicit Holder(Handler&& given) : handler(std::move(given)) {}
    void call(Failure failure, std::size_t bytes) override { handler(failure, bytes); }
    Handler handler;
  };

  std::unique_ptr<Held> held_;
};

/// What HTTP and WebSocket are spoken over: TCP or a Unix socket, with or without TLS. It is one class, so that each of
/// Beast's templates is compiled once. One read and one write may be under way together, and neither has a deadline.
/// Closing or destroying it aborts them, and their buffers are not touched after that.
class Transport {
 public:
  using Pieces = boost::container::static_vector<asio::const_buffer, 16>;

  /// Takes ownership of a connected, non-blocking socket. If the loop cannot watch it, the transport starts out closed.
  Transport(Loop& loop, int descriptor);
  ~Transport();
  Transport(Transport&&) noexcept = default;
  Transport& operator=(Transport&&) = delete;

  [[nodiscard]] int descriptor() const;
  [[nodiscard]] bool is_open() const;
  void close();

  /// Looks at the first byte to come, and leaves it to be read.
  void peek(char& first, Completion done);
  /// Performs the TLS handshake. All later reads and writes go through the session.
  void secure(std::unique_ptr<Tls> session, Completion done);
  /// Null without TLS.
  [[nodiscard]] const Tls* tls() const;

  void read(asio::mutable_buffer space, Completion done);
  /// Writes some of the pieces, none of which is empty.
  void write(const Pieces& pieces, Completion done);
  /// Tells the peer that nothing follows.
  void end_writing();
  /// Discards all input, and completes without a failure when the peer hangs up.
  void discard_input(Completion done);
  /// Whether the peer has neither sent anything nor hung up. If it has, the connection cannot be used again.
  [[nodiscard]] bool is_quiet();

  // What Beast asks of a stream.
  using executor_type = asio::io_context::executor_type;
  [[nodiscard]] executor_type get_executor() const noexcept;

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    asio::mutable_buffer space;
    const auto end = asio::buffer_sequence_end(buffers);
    for (auto next = asio::buffer_sequence_begin(buffers); next != end && space.size() == 0; ++next) space = *next;
    read(space, std::forward<Handler>(handler));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    Pieces pieces;
    const auto end = asio::buffer_sequence_end(buffers);
    for (auto next = asio::buffer_sequence_begin(buffers); next != end && pieces.size() < Pieces::capacity(); ++next) {
      if (const asio::const_buffer piece = *next; piece.size() > 0) pieces.push_back(piece);
    }
    write(pieces, std::forward<Handler>(handler));
  }

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace berth::net
