#include "net/http_server.h"

#include "net/internal/listener.h"
#include "net/internal/server_state.h"

namespace berth::net {
namespace {

class Server final : public HttpServer {
 public:
  Server(std::shared_ptr<ServerState> server, std::unique_ptr<Listener> listener)
      : server_(std::move(server)), listener_(std::move(listener)), port_(listener_->port()) {}
  ~Server() override { server_->stop(); }

  [[nodiscard]] Address address() const override {
    return {.host = server_->options.address.host, .port = port_, .tls = server_->tls != nullptr};
  }
  void stop_taking_requests() override {
    listener_.reset();
    server_->stop();
  }

 private:
  std::shared_ptr<ServerState> server_;
  std::unique_ptr<Listener> listener_;
  std::uint16_t port_;
};

}  // namespace

Outcome<std::unique_ptr<HttpServer>> HttpServer::listen(Loop& loop, Options options) {
  const auto made = ServerState::make(loop, std::move(options));
  if (!made) return tl::unexpected(made.error());
  const std::shared_ptr<ServerState>& server = *made;
  auto listener =
      Listener::open(loop, server->options.address, server->idle,
                     [server](int descriptor, std::string peer) { server->serve(descriptor, std::move(peer)); });
  if (!listener) return tl::unexpected(listener.error());
  return std::make_unique<Server>(server, std::move(*listener));
}

}  // namespace berth::net
