#include "net/internal/connection.h"

#include <boost/beast/websocket/rfc6455.hpp>
#include <poll.h>

#include <array>
#include <charconv>

namespace berth::net {
namespace {

constexpr std::size_t kStreamBacklog = std::size_t{16} << 20;
/// How long a client may go on sending after its last answer.
constexpr std::chrono::milliseconds kLinger = std::chrono::seconds(10);
/// The size of the read buffer that an idle connection keeps.
constexpr std::size_t kHeadReadBytes = 1 << 10;
constexpr unsigned kHttp11 = 11;
/// The first byte of a TLS handshake. No HTTP method starts with it.
constexpr char kTlsHandshake = 0x16;

std::string spell_size(std::size_t bytes) {
  constexpr std::size_t kMebibyte = 1 << 20;
  return bytes > 0 && bytes % kMebibyte == 0 ? std::to_string(bytes / kMebibyte) + " MiB"
                                             : std::to_string(bytes) + " bytes";
}

bool has_hung_up(int descriptor) {
  pollfd probe{descriptor, POLLRDHUP, 0};
  return poll(&probe, 1, 0) > 0;
}

std::string chunk_of(const std::string& text) {
  std::array<char, 16> digits{};
  std::string chunk(digits.data(), std::to_chars(digits.begin(), digits.end(), text.size(), 16).ptr);
  chunk.reserve(chunk.size() + text.size() + 4);
  chunk.append("\r\n").append(text).append("\r\n");
  return chunk;
}

}  // namespace

Connection::Connection(std::shared_ptr<ServerState> server, int descriptor, std::string peer)
    : server_(std::move(server)),
      transport_(server_->loop, descriptor),
      peer_(std::move(peer)),
      deadline_(server_->loop, [this] { close(); }) {
  server_->connections.insert(this);
}

Connection::~Connection() { server_->connections.erase(this); }

void Connection::start() {
  mark_idle();
  deadline_.set(server_->options.head_timeout);
  expect_request();
  server_->tls ? transport_.peek(first_byte_, then(&Connection::on_first_byte)) : read();
}

void Connection::close() {
  transport_.close();
  idle_.reset();
  outbox_ = {};
  tell_if_closed();
  tell_if_drained();
}

Completion Connection::then(void (Connection::*step)()) {
  return [self = shared_from_this(), step](Failure failure, std::size_t /*bytes*/) {
    failure || !self->is_open() ? self->close() : (*self.*step)();
  };
}

void Connection::mark_idle() {
  idle_.emplace(server_->idle, transport_.descriptor(), [this] { close(); });
}

void Connection::on_first_byte() {
  if (first_byte_ != kTlsHandshake) {
    if (Address{peer_}.is_loopback()) return read();
    return refuse(400, "this server takes plain HTTP only from its own machine; use https://");
  }
  // In the queue of handshakes it waits for the server, so it is neither late nor idle.
  deadline_.clear();
  idle_.reset();
  server_->queue_handshake([self = shared_from_this()] { self->shake_hands(); });
}

void Connection::shake_hands() {
  // Under load, handshakes for clients that gave up in the queue would delay the rest until they gave up too.
  if (!is_open() || has_hung_up(transport_.descriptor())) return close();
  mark_idle();
  deadline_.set(server_->options.head_timeout);
  auto session = Tls::server(transport_.descriptor(), server_->tls);
  session ? transport_.secure(std::move(*session), then(&Connection::read)) : close();
}

void Connection::expect_request() {
  parser_.emplace();
  head_bytes_ = 0;
  parser_->header_limit(kHeaderLimit);
  parser_->body_limit(server_->options.body_limit);
}

void Connection::read_next_request() {
  if (!server_->open) return close();
  phase_ = Phase::Idle;
  mark_idle();
  deadline_.set(server_->options.timeout);
  if (buffer_.capacity() > kHeadReadBytes) buffer_.shrink_to_fit();
  expect_request();
  parse();
}

void Connection::read() {
  transport_.read(buffer_.prepare(phase_ == Phase::Body ? kBulkReadBytes : kHeadReadBytes),
                  [self = shared_from_this()](Failure failure, std::size_t bytes) { self->on_read(failure, bytes); });
}

void Connection::on_read(Failure failure, std::size_t bytes) {
  if (!is_open()) return;
  if (failure == asio::error::eof && parser_->got_some()) return on_unreadable(http::error::partial_message);
  if (failure) return close();
  buffer_.commit(bytes);
  parse();
}

void Connection::parse() {
  if (phase_ != Phase::Body) {
    if (const Failure failure = feed(*parser_, buffer_, head_bytes_)) return on_unreadable(failure);
    if (!parser_->is_header_done()) {
      if (phase_ == Phase::Idle && parser_->got_some()) {
        phase_ = Phase::Head;
        deadline_.set(server_->options.head_timeout);
      }
      return read();
    }
    if (!admit_head()) return;
  }
  if (const Failure failure = feed(*parser_, buffer_, head_bytes_)) return on_unreadable(failure);
  parser_->is_done() ? hand_over() : read();
}

/// False if the request has been refused.
bool Connection::admit_head() {
  phase_ = Phase::Body;
  idle_.reset();
  Outcome<Request> request = request_for(parsed().target());
  if (!request) {
    refuse(400, request.error());
    return false;
  }
  request_ = std::move(*request);
  request_.method = parsed().method_string();
  request_.headers = headers_of(parsed());
  if (parser_->is_done()) return true;

  const auto& on_head = server_->options.on_head;
  if (std::optional<Response> refusal = on_head ? on_head(request_) : std::nullopt) {
    respond(std::move(*refusal));
    return false;
  }
  deadline_.set(server_->options.timeout);
  if (beast::iequals(parsed()[http::field::expect], "100-continue")) {
    outbox_.add("HTTP/1.1 100 Continue\r\n\r\n");
    flush();
  }
  return is_open();
}

void Connection::hand_over() {
  phase_ = Phase::Answering;
  deadline_.clear();
  request_.body = std::move(parser_->get().body());
  server_->options.on_request(
      make_exchange(shared_from_this(), std::exchange(request_, {}), beast::websocket::is_upgrade(parsed())));
}

void Connection::on_unreadable(Failure failure) {
  if (failure == http::error::body_limit) {
    return refuse(413, "the request's body is larger than the limit of " + spell_size(server_->options.body_limit));
  }
  if (failure == http::error::header_limit) {
    return refuse(431, "the request's headers are larger than the limit of " + spell_size(kHeaderLimit));
  }
  refuse(400, "the request is not valid HTTP: " + failure.message());
}

void Connection::refuse(int status, const std::string& cause) {
  parser_->get().keep_alive(false);
  const auto& make = server_->options.refusal;
  respond(make ? make(status, cause) : Response{.status = status, .body = cause});
}

bool Connection::chunked() const { return parsed().version() >= kHttp11; }

WireResponse Connection::head_of(const Response& response, bool keep_alive) const {
  WireResponse head;
  head.version(std::min(parsed().version(), kHttp11));
  head.result(response.status);
  set_headers(head, response.headers);
  head.keep_alive(keep_alive);
  return head;
}

void Connection::respond(Response response) {
  phase_ = Phase::Answering;
  if (!is_open()) return;
  const bool keep_alive = parser_->is_done() && parsed().keep_alive();
  WireResponse head = head_of(response, keep_alive);
  const bool has_body = response.status != 204 && response.status != 304;
  if (has_body) head.content_length(response.body.size());
  outbox_.add(text_of(head));
  if (has_body && parsed().method() != http::verb::head) outbox_.add(std::move(response.body));
  after_writing_ = keep_alive ? &Connection::read_next_request : &Connection::hang_up;
  flush();
}

void Connection::begin_stream(const Response& response) {
  if (!is_open()) return;
  WireResponse head = head_of(response, /*keep_alive=*/false);
  head.chunked(chunked());
  outbox_.add(text_of(head));
  write_piece(response.body);
  flush();
  transport_.discard_input(then(&Connection::close));
}

void Connection::write_piece(std::string text) {
  if (text.empty() || !is_open()) return;  // An empty chunk would end the body.
  if (outbox_.queued() > kStreamBacklog) return close();
  outbox_.add(chunked() ? chunk_of(text) : std::move(text));
  flush();
}

void Connection::when_drained(std::function<void()> action) {
  on_drained_ = std::move(action);
  tell_if_drained();
}

void Connection::tell_if_drained() {
  if (!on_drained_ || !outbox_.empty()) return;
  server_->loop.post([self = shared_from_this()] {
    if (self->on_drained_ && self->outbox_.empty()) std::exchange(self->on_drained_, nullptr)();
  });
}

void Connection::when_closed(std::function<void()> action) {
  on_closed_ = std::move(action);
  tell_if_closed();
}

void Connection::tell_if_closed() {
  if (!on_closed_ || is_open()) return;
  server_->loop.post([self = shared_from_this()] {
    if (self->on_closed_) std::exchange(self->on_closed_, nullptr)();
  });
}

void Connection::end_stream() {
  on_drained_ = on_closed_ = nullptr;
  if (!is_open()) return;
  if (chunked()) outbox_.add("0\r\n\r\n");
  after_writing_ = &Connection::finish;
  flush();
}

std::shared_ptr<WebSocket> Connection::upgrade(WebSocket::Handlers handlers) {
  return accept_web_socket(server_->loop, std::move(transport_), parsed(), std::move(handlers));
}

void Connection::flush() {
  if (writing_) return;
  deadline_.set(server_->options.timeout);
  write();
}

void Connection::write() {
  writing_ = true;
  transport_.write(outbox_.next(), [self = shared_from_this()](Failure failure, std::size_t bytes) {
    self->on_written(failure, bytes);
  });
}

void Connection::on_written(Failure failure, std::size_t bytes) {
  if (failure || !is_open()) return close();
  if (outbox_.consume(bytes)) deadline_.set(server_->options.timeout);
  if (!outbox_.empty()) return write();
  writing_ = false;
  tell_if_drained();
  if (phase_ == Phase::Answering) deadline_.clear();
  if (after_writing_ != nullptr) (this->*std::exchange(after_writing_, nullptr))();
}

// Closing with input unread resets the connection, and the client would lose the answer that it has yet to read.
void Connection::hang_up() {
  transport_.end_writing();
  mark_idle();
  deadline_.set(std::min(kLinger, server_->options.timeout));
  transport_.discard_input(then(&Connection::close));
}

void Connection::finish() {
  transport_.end_writing();
  close();
}

}  // namespace berth::net
