#include "net/internal/remote_exchange.h"

#include <atomic>
#include <utility>

namespace berth::net {
namespace {

using Objects = SocketThread::Objects;

/// Names one of the thread's objects.
struct Remote {
  Loop& loop;
  std::shared_ptr<SocketThread> thread;
  SocketThread::Id id;

  /// Calls `work` on the thread with the object, if that is still in the table.
  template <class Table, class Work>
  void with(Table Objects::*table, Work work) const {
    thread->post([table, id = id, work = std::move(work)](Objects& objects) mutable {
      if (const auto found = (objects.*table).find(id); found != (objects.*table).end()) work(*found->second);
    });
  }
  template <class Table>
  void drop(Table Objects::*table) const {
    thread->post([table, id = id](Objects& objects) { (objects.*table).erase(id); });
  }
};

/// Makes a callback for the thread, which has `action(*target)` run on the loop unless the target has gone by then.
template <class Target, class Action>
auto on_loop(Loop& loop, std::weak_ptr<Target> target, Action action) {
  return [&loop, target = std::move(target), action] {
    loop.post([target, action] {
      if (const auto alive = target.lock()) action(*alive);
    });
  };
}

class RemoteStream final : public Stream, public std::enable_shared_from_this<RemoteStream> {
 public:
  explicit RemoteStream(Remote remote) : remote_(std::move(remote)) {}
  ~RemoteStream() override { remote_.drop(&Objects::streams); }

  void begin(Response head) {
    given_ = head.body.size();
    remote_.thread->post(
        [id = remote_.id, head = std::move(head), drained = confirmation(),
         closed = on_loop(remote_.loop, weak_from_this(), std::mem_fn(&RemoteStream::end))](Objects& objects) mutable {
          Stream& stream = *(objects.streams[id] = objects.exchanges.at(id)->stream(std::move(head)));
          stream.when_closed(closed);
          stream.when_drained(drained);
        });
  }

  void write(std::string text) override {
    if (!open_ || text.empty()) return;
    given_ += text.size();
    remote_.with(&Objects::streams, [text = std::move(text), drained = confirmation()](Stream& stream) mutable {
      stream.write(std::move(text));
      stream.when_drained(drained);
    });
  }
  [[nodiscard]] bool is_open() const override { return open_; }
  [[nodiscard]] std::size_t backlog() const override { return open_ ? given_ - written_ : 0; }
  void when_drained(std::function<void()> action) override {
    on_drained_ = std::move(action);
    tell_later();
  }
  void when_closed(std::function<void()> action) override {
    on_closed_ = std::move(action);
    tell_later();
  }
  void close() override {
    remote_.with(&Objects::streams, [](Stream& stream) { stream.close(); });
    end();
  }

 private:
  /// For the thread to call once all that has been given so far is written.
  std::function<void()> confirmation() {
    return on_loop(remote_.loop, weak_from_this(), [bytes = given_](RemoteStream& self) {
      self.written_ = bytes;
      self.tell();
    });
  }
  void end() {
    open_ = false;
    tell_later();
  }
  void tell_later() { on_loop(remote_.loop, weak_from_this(), std::mem_fn(&RemoteStream::tell))(); }
  void tell() {
    if (on_closed_ && !open_) std::exchange(on_closed_, nullptr)();
    if (on_drained_ && backlog() == 0) std::exchange(on_drained_, nullptr)();
  }

  Remote remote_;
  bool open_ = true;
  std::size_t given_ = 0;
  std::size_t written_ = 0;
  std::function<void()> on_drained_;
  std::function<void()> on_closed_;
};

class RemoteSocket final : public WebSocket {
 public:
  RemoteSocket(Remote remote, Handlers handlers)
      : remote_(std::move(remote)), handlers_(std::make_shared<Handlers>(std::move(handlers))) {
    remote_.thread->post([&loop = remote_.loop, id = remote_.id, weak = std::weak_ptr(handlers_),
                          limit = handlers_->message_limit, prefix = handlers_->urgent_prefix](Objects& objects) {
      objects.sockets[id] = objects.exchanges.at(id)->upgrade(passing_on(loop, weak, limit, prefix, objects, id));
    });
  }
  ~RemoteSocket() override { remote_.drop(&Objects::sockets); }

  void send(std::string message) override {
    remote_.with(&Objects::sockets,
                 [message = std::move(message)](WebSocket& socket) mutable { socket.send(std::move(message)); });
  }
  void close() override {
    remote_.with(&Objects::sockets, [](WebSocket& socket) { socket.close(); });
    handlers_.reset();  // Last, since it may release this object.
  }

 private:
  /// The thread's handlers. It goes on reading while the loop is busy, so once a lot is waiting in all, a peer that has
  /// more than a little waiting is cut off.
  static Handlers passing_on(Loop& loop, const std::weak_ptr<Handlers>& handlers, std::size_t limit,
                             std::string_view urgent_prefix, Objects& objects, SocketThread::Id id) {
    constexpr std::size_t kCostOfAMessage = 256;
    constexpr std::size_t kMostWaitingInAll = std::size_t{256} << 20;
    constexpr std::size_t kLittle = 16 << 10;
    const auto on_close = [&loop, handlers](const std::string& cause) {
      on_loop(loop, handlers, [cause](const Handlers& own) {
        if (own.on_close) own.on_close(cause);
      })();
    };
    const auto on_message = [=, &loop, &objects,
                             own_bytes = std::make_shared<std::atomic<std::size_t>>()](std::string message) {
      const std::size_t bytes = message.size() + kCostOfAMessage;
      if (*objects.waiting_bytes > kMostWaitingInAll && *own_bytes + bytes > kLittle) {
        on_close("the server has too much to read");
        objects.sockets.erase(id);
        return;
      }
      *own_bytes += bytes;
      *objects.waiting_bytes += bytes;
      const bool is_urgent = !urgent_prefix.empty() && message.starts_with(urgent_prefix);
      std::function<void()> deliver = [=, all_bytes = objects.waiting_bytes, message = std::move(message)]() mutable {
        *own_bytes -= bytes;
        *all_bytes -= bytes;
        if (const auto own = handlers.lock(); own && own->on_message) own->on_message(std::move(message));
      };
      if (!is_urgent) return loop.post(std::move(deliver));
      loop.post_urgent(
          [handlers] {
            if (const auto own = handlers.lock()) own->on_urgent();
          },
          std::move(deliver));
    };
    return {on_message, on_close, limit};
  }

  Remote remote_;
  std::shared_ptr<Handlers> handlers_;
};

class RemoteExchange final : public Exchange {
 public:
  RemoteExchange(Remote remote, Arrival arrival) : remote_(std::move(remote)), arrival_(std::move(arrival)) {}
  ~RemoteExchange() override {
    if (!has_responded_) remote_.drop(&Objects::exchanges);
  }

  [[nodiscard]] const Request& request() const override { return arrival_.request; }
  [[nodiscard]] Request take_request() override { return std::exchange(arrival_.request, {}); }
  [[nodiscard]] bool wants_web_socket() const override { return arrival_.wants_web_socket; }
  [[nodiscard]] std::string peer() const override { return arrival_.peer; }

  void respond(Response response) override {
    has_responded_ = true;
    remote_.thread->post([id = remote_.id, response = std::move(response)](Objects& objects) mutable {
      objects.exchanges.extract(id).mapped()->respond(std::move(response));
    });
  }
  std::shared_ptr<Stream> stream(Response head) override {
    auto stream = std::make_shared<RemoteStream>(remote_);
    stream->begin(std::move(head));
    return stream;
  }
  std::shared_ptr<WebSocket> upgrade(WebSocket::Handlers handlers) override {
    return std::make_shared<RemoteSocket>(remote_, std::move(handlers));
  }

 private:
  Remote remote_;
  Arrival arrival_;
  bool has_responded_ = false;
};

}  // namespace

std::shared_ptr<Exchange> make_remote_exchange(Loop& loop, std::shared_ptr<SocketThread> thread, Arrival arrival) {
  Remote remote{loop, std::move(thread), arrival.id};
  return std::make_shared<RemoteExchange>(std::move(remote), std::move(arrival));
}

}  // namespace berth::net
