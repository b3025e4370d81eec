#include "net/http_server.h"

#include "net/internal/listener.h"
#include "net/internal/server_state.h"

namespace berth::net {
namespace {

class Server final : public HttpServer {
 public:
  Server(std::shared_ptr<Service> service, std::unique_ptr<Listener> listener)
      : service_(std::move(service)), listener_(std::move(listener)) {}
  ~Server() override { service_->stop(); }

  [[nodiscard]] Address address() const override {
    return {.host = service_->options.address.host, .port = listener_->port(), .tls = service_->tls != nullptr};
  }

 private:
  std::shared_ptr<Service> service_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace

Outcome<std::unique_ptr<HttpServer>> HttpServer::listen(Loop& loop, Options options) {
  const auto made = Service::make(loop, std::move(options));
  if (!made) return tl::unexpected(made.error());
  const std::shared_ptr<Service>& service = *made;
  auto listener =
      Listener::open(loop, service->options.address, service->waiting,
                     [service](int descriptor, std::string peer) { service->serve(descriptor, std::move(peer)); });
  if (!listener) return tl::unexpected(listener.error());
  return std::make_unique<Server>(service, std::move(*listener));
}

}  // namespace berth::net
