#include "net/http_server.h"

#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

#include <optional>
#include <set>
#include <sstream>

#include "net/wire.h"

namespace berth::net {
namespace {

constexpr std::uint32_t kHeaderLimit = 16 << 10;
constexpr std::size_t kStreamBacklog = std::size_t{16} << 20;
/// How long a client may go on sending after its last answer.
constexpr std::chrono::milliseconds kLinger = std::chrono::seconds(10);
constexpr std::size_t kDiscardBytes = 16 << 10;
constexpr unsigned kHttp11 = 11;

class Connection;

/// What a server shares with its connections, which may outlive it.
struct Service {
  Loop& loop;
  HttpServer::Options options;
  bool open = true;
  /// The connections that are waiting for a request, or for the rest of one.
  std::set<Connection*> reading;
};

std::string spell_size(std::size_t bytes) {
  constexpr std::size_t kMebibyte = 1 << 20;
  return bytes > 0 && bytes % kMebibyte == 0 ? std::to_string(bytes / kMebibyte) + " MiB"
                                             : std::to_string(bytes) + " bytes";
}

/// One client: reads a request, hands it over, writes the answer, and starts again.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(std::shared_ptr<Service> service, Socket socket)
      : service_(std::move(service)), transport_(std::move(socket)) {}
  ~Connection() { service_->reading.erase(this); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void read_request() {
    if (!service_->open) return;
    service_->reading.insert(this);
    buffer_.shrink_to_fit();
    parser_.emplace();
    parser_->header_limit(kHeaderLimit);
    parser_->body_limit(service_->options.body_limit);
    transport_.expires_after(service_->options.patience);
    http::async_read_header(transport_, buffer_, *parser_, then(&Connection::on_header));
  }

  void respond(const Response& response) {
    const bool keep_alive = parser_->is_done() && asked().keep_alive();
    auto head = head_of(response, keep_alive);
    const bool has_body = response.status != 204 && response.status != 304;
    if (has_body) head.content_length(response.body.size());
    after_writing_ = keep_alive ? &Connection::read_request : &Connection::hang_up;
    write(text_of(head) + (has_body && asked().method() != http::verb::head ? response.body : ""));
  }

  void begin_stream(const Response& response) {
    auto head = head_of(response, /*keep_alive=*/false);
    head.chunked(chunked());
    write(text_of(head));
    write_piece(response.body);
    discard_input();
  }

  void write_piece(const std::string& text) {
    if (text.empty()) return;  // An empty chunk would end the body.
    if (queued_.size() > kStreamBacklog) return close();
    if (!chunked()) return write(text);
    std::ostringstream chunk;
    chunk << std::hex << text.size() << "\r\n" << text << "\r\n";
    write(chunk.str());
  }

  void end_stream() {
    after_writing_ = &Connection::close;
    write(chunked() ? "0\r\n\r\n" : "");
  }

  std::shared_ptr<WebSocket> upgrade(WebSocket::Handlers handlers) {
    return accept_web_socket(service_->loop, std::move(transport_), asked(), std::move(handlers));
  }

  void close() { transport_.close(); }
  [[nodiscard]] bool is_open() const { return transport_.socket().is_open(); }

 private:
  using Head = http::response<http::string_body>;
  using Step = void (Connection::*)(Failure);

  /// Every operation gets a handler of one type, so that each of Beast's templates is compiled once.
  struct Then {
    std::shared_ptr<Connection> self;
    Step step;
    void operator()(Failure failure, std::size_t /*bytes*/) const { (*self.*step)(failure); }
  };
  Then then(Step step) { return {shared_from_this(), step}; }

  [[nodiscard]] const WireRequest& asked() const { return parser_->get(); }
  [[nodiscard]] bool chunked() const { return asked().version() >= kHttp11; }

  [[nodiscard]] Head head_of(const Response& response, bool keep_alive) const {
    Head head;
    head.version(std::min(asked().version(), kHttp11));
    head.result(response.status);
    set_headers(head, response.headers);
    head.keep_alive(keep_alive);
    return head;
  }

  static std::string text_of(const Head& head) {
    std::ostringstream text;
    text << head.base();
    return text.str();
  }

  void on_header(Failure failure) {
    if (failure || parser_->is_done()) return on_request(failure);
    if (!beast::iequals(asked()[http::field::expect], "100-continue")) return read_body({});
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(transport_, asio::buffer(kContinue), then(&Connection::read_body));
  }

  void read_body(Failure failure) {
    if (failure) return;
    buffer_.reserve(kBulkReadBytes);
    http::async_read(transport_, buffer_, *parser_, then(&Connection::on_request));
  }

  void on_request(Failure failure) {
    service_->reading.erase(this);
    if (!service_->open) return;
    if (failure) return on_unreadable(failure);
    Outcome<Request> request = request_for(asked().target());
    if (!request) return refuse(400, request.error());
    request->method = asked().method_string();
    request->headers = headers_of(asked());
    request->body = std::move(parser_->get().body());
    hand_over(std::move(*request));
  }

  void hand_over(Request request);

  void on_unreadable(Failure failure) {
    if (failure == http::error::body_limit) {
      return refuse(413, "the request's body is larger than the limit of " + spell_size(service_->options.body_limit));
    }
    if (failure == http::error::header_limit) {
      return refuse(431, "the request's headers are larger than the limit of " + spell_size(kHeaderLimit));
    }
    const bool malformed = failure.category() == Failure(http::error::bad_method).category();
    if (malformed && failure != http::error::end_of_stream)
      refuse(400, "the request is not valid HTTP: " + failure.message());
  }

  void refuse(int status, const std::string& cause) {
    parser_->get().keep_alive(false);
    const auto& make = service_->options.refusal;
    respond(make ? make(status, cause) : Response{.status = status, .body = cause});
  }

  void write(const std::string& text) {
    if (!is_open()) return;
    queued_ += text;
    if (!writing_) write_queued({});
  }

  void write_queued(Failure failure) {
    if (failure) return close();
    std::exchange(queued_, {}).swap(in_flight_);
    writing_ = !in_flight_.empty();
    if (writing_) {
      transport_.expires_after(service_->options.patience);
      asio::async_write(transport_, asio::buffer(in_flight_), then(&Connection::write_queued));
    } else if (after_writing_ != nullptr) {
      (this->*std::exchange(after_writing_, nullptr))();
    }
  }

  // Closing with input unread resets the connection, and the client would lose the answer that it has yet to read.
  void hang_up() {
    Failure ignored;
    transport_.socket().shutdown(tcp::socket::shutdown_send, ignored);
    linger_.set(std::min(kLinger, service_->options.patience), [this] { close(); });
    discard_input();
  }

  /// Until the client hangs up. It reads below the transport, whose deadline is then for writing alone.
  void discard_input() {
    transport_.socket().async_read_some(buffer_.prepare(kDiscardBytes), then(&Connection::on_discarded));
  }
  void on_discarded(Failure failure) { failure ? close() : discard_input(); }

  std::shared_ptr<Service> service_;
  Transport transport_;
  Timer linger_{service_->loop};
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string queued_;
  std::string in_flight_;
  bool writing_ = false;
  void (Connection::*after_writing_)() = nullptr;
};

class OpenStream final : public Stream {
 public:
  explicit OpenStream(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}
  ~OpenStream() override { connection_->end_stream(); }

  void write(std::string text) override { connection_->write_piece(text); }
  [[nodiscard]] bool is_open() const override { return connection_->is_open(); }

 private:
  std::shared_ptr<Connection> connection_;
};

/// Lets go of the connection with its answer. Dropped without one, it takes the connection with it.
class OpenExchange final : public Exchange {
 public:
  OpenExchange(std::shared_ptr<Connection> connection, Request request, bool upgrade)
      : connection_(std::move(connection)), request_(std::move(request)), upgrade_(upgrade) {}

  [[nodiscard]] const Request& request() const override { return request_; }
  [[nodiscard]] bool wants_web_socket() const override { return upgrade_; }

  void respond(Response response) override { take()->respond(response); }
  std::shared_ptr<Stream> stream(Response head) override {
    connection_->begin_stream(head);
    return std::make_shared<OpenStream>(take());
  }
  std::shared_ptr<WebSocket> upgrade(WebSocket::Handlers handlers) override {
    return take()->upgrade(std::move(handlers));
  }

 private:
  std::shared_ptr<Connection> take() { return std::move(connection_); }

  std::shared_ptr<Connection> connection_;
  Request request_;
  bool upgrade_;
};

void Connection::hand_over(Request request) {
  service_->options.on_request(
      std::make_shared<OpenExchange>(shared_from_this(), std::move(request), beast::websocket::is_upgrade(asked())));
}

class Server final : public HttpServer {
 public:
  Server(std::shared_ptr<Service> service, std::unique_ptr<Listener> listener)
      : service_(std::move(service)), listener_(std::move(listener)) {}

  ~Server() override {
    service_->open = false;
    for (Connection* connection : service_->reading) connection->close();
  }

  [[nodiscard]] Address address() const override { return {service_->options.address.host, listener_->port()}; }

 private:
  std::shared_ptr<Service> service_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace

Outcome<std::unique_ptr<HttpServer>> HttpServer::listen(Loop& loop, Options options) {
  auto service = std::make_shared<Service>(Service{.loop = loop, .options = std::move(options)});
  auto listener = Listener::open(loop, service->options.address, [service](Socket socket) {
    std::make_shared<Connection>(service, std::move(socket))->read_request();
  });
  if (!listener) return tl::unexpected(listener.error());
  return std::make_unique<Server>(service, std::move(*listener));
}

}  // namespace berth::net
