#include "net/http_client.h"

// clang-format off
#include "net/internal/wire.h"
#include <boost/beast/http/parser.hpp>
// clang-format on

#include <limits>
#include <optional>

#include "net/internal/dial.h"
#include "net/internal/outbox.h"

namespace berth::net {
namespace {

/// Beast's string body would reserve whatever length the server claims, even for a body that is passed on in pieces.
struct GrowingBody {
  using value_type = std::string;

  struct reader {
    template <class Head>
    reader(Head& /*head*/, std::string& body) : text(body) {}
    static void init(const boost::optional<std::uint64_t>& /*length*/, Failure& failure) { failure = {}; }
    std::size_t put(asio::const_buffer piece, Failure& failure) {
      failure = {};
      text.append(static_cast<const char*>(piece.data()), piece.size());
      return piece.size();
    }
    static void finish(Failure& failure) { failure = {}; }

    std::string& text;
  };
};

std::string head_of(const Address& address, const Request& request, bool keep_alive) {
  WireRequest head;
  head.method_string(request.method);
  head.target(target_of(request));
  head.set(http::field::host, address.authority());
  head.keep_alive(keep_alive);
  set_headers(head, request.headers);
  if (!request.body.empty() || (request.method != "GET" && request.method != "HEAD")) {
    head.content_length(request.body.size());
  }
  return text_of(head);
}

/// Options of a call that are not offered outside this file.
struct InternalOptions {
  bool head_only = false;
  /// Holds a kept-alive connection between calls. It is used if it is still good, and put back if it can be used again.
  std::optional<Transport>* kept = nullptr;
};

/// One request and its answer.
class Call : public std::enable_shared_from_this<Call> {
 public:
  Call(Loop& loop, Address address, const Request& request, CallOptions options, InternalOptions internal)
      : loop_(loop),
        address_(std::move(address)),
        options_(std::move(options)),
        internal_(internal),
        bodiless_(request.method == "HEAD") {
    outbox_.add(head_of(address_, request, /*keep_alive=*/internal.kept != nullptr));
    outbox_.add(request.body);
  }

  void start() {
    deadline_.set(options_.patience,
                  [this] { fail(transport_ ? "no answer from " : "cannot connect to ", "it took too long"); });
    if (internal_.kept != nullptr && *internal_.kept) {
      Transport idle = std::move(**internal_.kept);
      internal_.kept->reset();
      if (idle.is_quiet()) return send(std::move(idle));
    }
    may_want_tls_ = could_want_tls(address_);
    dialling_ = dial(loop_, address_, {options_.patience}, [this](Dialled dialled) {
      dialled ? send(std::move(*dialled)) : fail("cannot connect to ", dialled.error().cause);
    });
  }

  void abandon() {
    over_ = true;
    dialling_.reset();
    deadline_.cancel();
    transport_.reset();
    options_.done = nullptr;
  }

 private:
  Completion then(void (Call::*step)(Failure, std::size_t)) {
    return [self = shared_from_this(), step](Failure failure, std::size_t bytes) {
      if (!self->over_) (*self.*step)(failure, bytes);
    };
  }

  void send(Transport transport) {
    transport_.emplace(std::move(transport));
    expect_answer();
    on_written({}, 0);
  }

  void expect_answer() {
    parser_.emplace();
    head_bytes_ = 0;
    parser_->header_limit(kHeaderLimit);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    parser_->skip(bodiless_);
  }

  // A server may answer and hang up before it has read everything, so a failed write still leaves an answer to read.
  void on_written(Failure failure, std::size_t bytes) {
    outbox_.consume(bytes);
    failure || outbox_.empty() ? read() : transport_->write(outbox_.next(), then(&Call::on_written));
  }

  void read() { transport_->read(buffer_.prepare(kBulkReadBytes), then(&Call::on_read)); }

  void on_read(Failure failure, std::size_t bytes) {
    buffer_.commit(bytes);
    if (!answer_) {
      if (!failure) failure = parse_head();
      if (failure) return lose(explain_no_answer(failure, may_want_tls_));
      if (!parser_->is_header_done()) return read();
      take_head();
      if (over_) return;
    }
    if (failure == asio::error::eof) {
      failure = {};
      parser_->put_eof(failure);
    } else if (!failure) {
      failure = feed(*parser_, buffer_, head_bytes_);
    }
    const bool wanted = pass_on();
    if (over_) return;
    if (failure && wanted) return lose(failure.message());
    if (!wanted || parser_->is_done()) return succeed();
    if (!streaming_ || !options_.pace) return read();
    options_.pace([weak = weak_from_this()] {
      if (const auto self = weak.lock(); self && !self->over_) self->read();
    });
  }

  /// Passes over interim answers, such as 100 Continue.
  Failure parse_head() {
    for (;; expect_answer()) {
      const Failure failure = feed(*parser_, buffer_, head_bytes_);
      if (failure || !parser_->is_header_done()) return failure;
      const unsigned status = parser_->get().result_int();
      if (status >= 200 || status == 101) return {};
    }
  }

  void take_head() {
    answer_ = Response{static_cast<int>(parser_->get().result_int()), headers_of(parser_->get())};
    if (internal_.head_only) return succeed();
    const bool offered = !options_.on_head || options_.on_head(*answer_);
    streaming_ = offered && options_.on_data && answer_->status == 200;
    if (streaming_) deadline_.cancel();
  }

  /// Whether more of the body is wanted.
  bool pass_on() {
    std::string& piece = parser_->get().body();
    if (!streaming_ || piece.empty()) return true;
    const bool wanted = options_.on_data(piece);
    piece.clear();
    return wanted;
  }

  void succeed() {
    const bool reusable = parser_->is_done() && parser_->keep_alive() && outbox_.empty() && buffer_.size() == 0;
    if (internal_.kept != nullptr && reusable) internal_.kept->emplace(std::move(*transport_));
    answer_->body = std::move(parser_->get().body());
    finish(std::move(*answer_));
  }

  void lose(const std::string& cause) { fail("lost the connection to ", cause); }

  void fail(std::string_view what, const std::string& cause) {
    finish(tl::unexpected(CallError{std::string(what) + address_.url() + ": " + cause, /*never_sent=*/!transport_}));
  }

  void finish(CallResult outcome) {
    const auto done = std::move(options_.done);
    abandon();
    if (done) done(std::move(outcome));
  }

  Loop& loop_;
  Address address_;
  CallOptions options_;
  InternalOptions internal_;
  bool bodiless_;
  Timer deadline_{loop_};
  std::unique_ptr<Pending> dialling_;
  std::optional<Transport> transport_;
  Outbox outbox_;
  beast::flat_buffer buffer_;
  std::optional<http::response_parser<GrowingBody>> parser_;
  std::size_t head_bytes_ = 0;
  /// Set once the answer's head has arrived.
  std::optional<Response> answer_;
  bool may_want_tls_ = false;
  bool streaming_ = false;
  /// No callback is called any more.
  bool over_ = false;
};

class PendingCall final : public Pending {
 public:
  PendingCall(Loop& loop, const Address& address, const Request& request, CallOptions options, InternalOptions internal)
      : call_(std::make_shared<Call>(loop, address, request, std::move(options), internal)) {
    call_->start();
  }
  ~PendingCall() override { call_->abandon(); }

 private:
  std::shared_ptr<Call> call_;
};

CallResult await(Loop& loop, const Address& address, const Request& request, CallOptions options,
                 InternalOptions internal) {
  CallResult result;
  options.done = [&](CallResult outcome) {
    result = std::move(outcome);
    loop.stop();
  };
  const PendingCall pending(loop, address, request, std::move(options), internal);
  loop.run();
  return result;
}

}  // namespace

CallResult fetch(const Address& address, const Request& request, std::chrono::milliseconds timeout) {
  return follow(address, request, timeout, nullptr);
}

CallResult follow(const Address& address, const Request& request, std::chrono::milliseconds timeout,
                  const std::function<bool(std::string_view)>& on_data) {
  Loop loop;
  return await(loop, address, request, {.patience = timeout, .on_data = on_data}, {});
}

std::unique_ptr<Pending> fetch_status(Loop& loop, const Address& address, const Request& request,
                                      std::chrono::milliseconds timeout, std::function<void(Outcome<int>)> done) {
  auto on_head = [done = std::move(done)](const CallResult& head) {
    done(head ? Outcome<int>(head->status) : tl::unexpected(head.error().message));
  };
  return std::make_unique<PendingCall>(loop, address, request,
                                       CallOptions{.patience = timeout, .done = std::move(on_head)},
                                       InternalOptions{.head_only = true});
}

std::unique_ptr<Pending> call(Loop& loop, const Address& address, const Request& request, CallOptions options) {
  return std::make_unique<PendingCall>(loop, address, request, std::move(options), InternalOptions{});
}

struct Caller::Impl {
  Address address;
  Loop loop;
  std::optional<Transport> kept;
};

Caller::Caller(Address address) : impl_(std::make_unique<Impl>()) { impl_->address = std::move(address); }

Caller::~Caller() = default;
Caller::Caller(Caller&&) noexcept = default;
Caller& Caller::operator=(Caller&&) noexcept = default;

const Address& Caller::address() const { return impl_->address; }

CallResult Caller::fetch(const Request& request, std::chrono::milliseconds timeout) {
  return await(impl_->loop, impl_->address, request, {.patience = timeout}, {.kept = &impl_->kept});
}

}  // namespace berth::net
