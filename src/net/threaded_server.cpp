#include "net/threaded_server.h"

#include <utility>

#include "net/internal/remote_exchange.h"

namespace berth::net {
namespace {

class ThreadedServer final : public HttpServer {
 public:
  explicit ThreadedServer(Loop& loop) : loop_(loop) {}
  ~ThreadedServer() override { thread_->stop(); }

  Outcome<void> open(Options options, QuickAnswer quick_answer) {
    is_urgent_ = options.is_urgent;
    on_request_ =
        std::exchange(options.on_request, [this, quick_answer = std::move(quick_answer)](const auto& exchange) {
          std::optional<Response> response = quick_answer(exchange->request());
          response ? exchange->respond(std::move(*response)) : pass_on(exchange);
        });
    return HttpServer::listen(thread_->loop(), std::move(options)).map([this](std::unique_ptr<HttpServer> server) {
      address_ = server->address();
      thread_->objects().server = std::move(server);
      loop_.post([this, alive = std::weak_ptr(alive_)] {
        if (!alive.expired()) thread_->start();
      });
    });
  }

  [[nodiscard]] Address address() const override { return address_; }
  void stop_taking_requests() override {
    thread_->post([](SocketThread::Objects& objects) { objects.server->stop_taking_requests(); });
  }

 private:
  /// Runs on the thread.
  void pass_on(const std::shared_ptr<Exchange>& exchange) {
    SocketThread::Objects& objects = thread_->objects();
    Arrival arrival{++objects.last_id, exchange->take_request(), exchange->peer(), exchange->wants_web_socket()};
    objects.exchanges.emplace(arrival.id, exchange);
    const bool is_urgent = is_urgent_ != nullptr && is_urgent_(arrival.request);
    std::function<void()> deliver = [this, alive = std::weak_ptr(alive_), arrival = std::move(arrival)]() mutable {
      if (!alive.expired()) on_request_(make_remote_exchange(loop_, thread_, std::move(arrival)));
    };
    is_urgent ? loop_.post_urgent(std::move(deliver)) : loop_.post(std::move(deliver));
  }

  Loop& loop_;
  std::shared_ptr<SocketThread> thread_ = std::make_shared<SocketThread>();
  std::function<void(const std::shared_ptr<Exchange>&)> on_request_;
  bool (*is_urgent_)(const Request&) = nullptr;
  Address address_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace

Outcome<std::unique_ptr<HttpServer>> listen_on_own_thread(Loop& loop, HttpServer::Options options,
                                                          QuickAnswer quick_answer) {
  auto server = std::make_unique<ThreadedServer>(loop);
  return server->open(std::move(options), std::move(quick_answer)).map([&]() -> std::unique_ptr<HttpServer> {
    return std::move(server);
  });
}

}  // namespace berth::net
