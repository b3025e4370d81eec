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
/// All that an idle connection holds.
constexpr std::size_t kHeadReadBytes = 1 << 10;
constexpr unsigned kHttp11 = 11;
/// No HTTP method starts with it.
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

Connection::Connection(std::shared_ptr<Service> service, int descriptor, std::string peer)
    : service_(std::move(service)),
      transport_(service_->loop, descriptor),
      peer_(std::move(peer)),
      deadline_(service_->loop, [this] { close(); }) {
  service_->connections.insert(this);
}

Connection::~Connection() { service_->connections.erase(this); }

void Connection::start() {
  take_seat();
  deadline_.set(service_->options.head_patience);
  expect_request();
  service_->tls ? transport_.peek(first_byte_, then(&Connection::on_first_byte)) : read();
}

void Connection::close() {
  transport_.close();
  seat_.reset();
  outbox_ = {};
}

Completion Connection::then(void (Connection::*step)()) {
  return [self = shared_from_this(), step](Failure failure, std::size_t /*bytes*/) {
    failure || !self->is_open() ? self->close() : (*self.*step)();
  };
}

void Connection::take_seat() {
  seat_.emplace(service_->waiting, transport_.descriptor(), [this] { close(); });
}

void Connection::on_first_byte() {
  if (first_byte_ != kTlsHandshake) {
    if (Address{peer_}.is_loopback()) return read();
    return refuse(400, "this server takes plain HTTP only from its own machine; use https://");
  }
  deadline_.clear();  // The wait for a turn is no fault of the client's.
  service_->in_turn([self = shared_from_this()] { self->shake_hands(); });
}

void Connection::shake_hands() {
  // In a rush, handshakes for clients that gave up in the queue would make the rest give up too.
  if (!is_open() || has_hung_up(transport_.descriptor())) return close();
  take_seat();
  deadline_.set(service_->options.head_patience);
  auto session = Tls::server(transport_.descriptor(), service_->tls);
  session ? transport_.secure(std::move(*session), then(&Connection::read)) : close();
}

void Connection::expect_request() {
  parser_.emplace();
  head_bytes_ = 0;
  parser_->header_limit(kHeaderLimit);
  parser_->body_limit(service_->options.body_limit);
}

void Connection::read_next_request() {
  if (!service_->open) return close();
  phase_ = Phase::Idle;
  take_seat();
  deadline_.set(service_->options.patience);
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
        deadline_.set(service_->options.head_patience);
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
  seat_.reset();
  Outcome<Request> request = request_for(asked().target());
  if (!request) {
    refuse(400, request.error());
    return false;
  }
  request_ = std::move(*request);
  request_.method = asked().method_string();
  request_.headers = headers_of(asked());
  if (parser_->is_done()) return true;

  const auto& screen = service_->options.on_head;
  if (std::optional<Response> refusal = screen ? screen(request_) : std::nullopt) {
    respond(std::move(*refusal));
    return false;
  }
  deadline_.set(service_->options.patience);
  if (beast::iequals(asked()[http::field::expect], "100-continue")) {
    outbox_.add("HTTP/1.1 100 Continue\r\n\r\n");
    flush();
  }
  return is_open();
}

void Connection::hand_over() {
  phase_ = Phase::Answering;
  deadline_.clear();
  request_.body = std::move(parser_->get().body());
  service_->options.on_request(
      make_exchange(shared_from_this(), std::exchange(request_, {}), beast::websocket::is_upgrade(asked())));
}

void Connection::on_unreadable(Failure failure) {
  if (failure == http::error::body_limit) {
    return refuse(413, "the request's body is larger than the limit of " + spell_size(service_->options.body_limit));
  }
  if (failure == http::error::header_limit) {
    return refuse(431, "the request's headers are larger than the limit of " + spell_size(kHeaderLimit));
  }
  refuse(400, "the request is not valid HTTP: " + failure.message());
}

void Connection::refuse(int status, const std::string& cause) {
  parser_->get().keep_alive(false);
  const auto& make = service_->options.refusal;
  respond(make ? make(status, cause) : Response{.status = status, .body = cause});
}

bool Connection::chunked() const { return asked().version() >= kHttp11; }

WireResponse Connection::head_of(const Response& response, bool keep_alive) const {
  WireResponse head;
  head.version(std::min(asked().version(), kHttp11));
  head.result(response.status);
  set_headers(head, response.headers);
  head.keep_alive(keep_alive);
  return head;
}

void Connection::respond(Response response) {
  phase_ = Phase::Answering;
  if (!is_open()) return;
  const bool keep_alive = parser_->is_done() && asked().keep_alive();
  WireResponse head = head_of(response, keep_alive);
  const bool has_body = response.status != 204 && response.status != 304;
  if (has_body) head.content_length(response.body.size());
  outbox_.add(text_of(head));
  if (has_body && asked().method() != http::verb::head) outbox_.add(std::move(response.body));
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

void Connection::end_stream() {
  if (!is_open()) return;
  if (chunked()) outbox_.add("0\r\n\r\n");
  after_writing_ = &Connection::finish;
  flush();
}

std::shared_ptr<WebSocket> Connection::upgrade(WebSocket::Handlers handlers) {
  return accept_web_socket(service_->loop, std::move(transport_), asked(), std::move(handlers));
}

void Connection::flush() {
  if (writing_) return;
  deadline_.set(service_->options.patience);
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
  if (outbox_.consume(bytes)) deadline_.set(service_->options.patience);
  if (!outbox_.empty()) return write();
  writing_ = false;
  if (phase_ == Phase::Answering) deadline_.clear();
  if (after_writing_ != nullptr) (this->*std::exchange(after_writing_, nullptr))();
}

// Closing with input unread resets the connection, and the client would lose the answer that it has yet to read.
void Connection::hang_up() {
  transport_.end_writing();
  take_seat();
  deadline_.set(std::min(kLinger, service_->options.patience));
  transport_.discard_input(then(&Connection::close));
}

void Connection::finish() {
  transport_.end_writing();
  close();
}

}  // namespace berth::net
