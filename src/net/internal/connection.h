#pragma once

// clang-format off
#include "net/internal/wire.h"
#include <boost/beast/http/parser.hpp>
// clang-format on

#include <optional>

#include "net/internal/deadline.h"
#include "net/internal/outbox.h"
#include "net/internal/server_state.h"

namespace berth::net {

/// One client of a server: reads a request, hands it over, writes the answer, and starts again. It is kept alive by
/// its operations, and by whoever is to answer.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(std::shared_ptr<ServerState> server, int descriptor, std::string peer);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void start();

  void respond(Response response);
  void begin_stream(const Response& response);
  void write_piece(std::string text);
  void when_drained(std::function<void()> action);
  void when_closed(std::function<void()> action);
  void end_stream();
  [[nodiscard]] std::shared_ptr<WebSocket> upgrade(WebSocket::Handlers handlers);

  void close();
  [[nodiscard]] bool is_open() const { return transport_.is_open(); }
  /// Whether it waits for a request, or for the rest of one.
  [[nodiscard]] bool is_reading() const { return phase_ != Phase::Answering; }
  [[nodiscard]] std::size_t backlog() const { return outbox_.size(); }
  [[nodiscard]] const std::string& peer() const { return peer_; }

 private:
  /// `Idle` is between requests, before the first byte of the next.
  enum class Phase { Idle, Head, Body, Answering };

  /// Makes a completion that calls `step` if the operation succeeded and the connection is still open, and otherwise
  /// closes the connection.
  Completion then(void (Connection::*step)());
  void mark_idle();

  void on_first_byte();
  void shake_hands();
  void expect_request();
  void read_next_request();
  void read();
  void on_read(Failure failure, std::size_t bytes);
  void parse();
  [[nodiscard]] bool admit_head();
  void hand_over();
  void on_unreadable(Failure failure);
  void refuse(int status, const std::string& cause);

  [[nodiscard]] const WireRequest& parsed() const { return parser_->get(); }
  [[nodiscard]] bool chunked() const;
  [[nodiscard]] WireResponse head_of(const Response& response, bool keep_alive) const;
  void flush();
  void write();
  void on_written(Failure failure, std::size_t bytes);
  void tell_if_drained();
  void tell_if_closed();
  void hang_up();
  void finish();

  std::shared_ptr<ServerState> server_;
  Transport transport_;
  std::string peer_;
  Deadline deadline_;
  std::optional<IdleConnections::Registration> idle_;
  Phase phase_ = Phase::Head;
  char first_byte_ = 0;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::size_t head_bytes_ = 0;
  Request request_;
  Outbox outbox_;
  std::function<void()> on_drained_;
  std::function<void()> on_closed_;
  bool writing_ = false;
  void (Connection::*after_writing_)() = nullptr;
};

/// The handler's view of a request that has been read.
[[nodiscard]] std::shared_ptr<Exchange> make_exchange(std::shared_ptr<Connection> connection, Request request,
                                                      bool wants_web_socket);

}  // namespace berth::net
