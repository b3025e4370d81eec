#include "server/server.h"

#include <spdlog/spdlog.h>

#include "control/node_requests.h"
#include "model/limits.h"
#include "server/api.h"
#include "server/face.h"
#include "server/founding.h"

namespace berth {
namespace {

Result<> check_mode(const Snapshot& cluster, Mode mode) {
  const auto is_worker = [](const auto& node) { return node.second.role == Role::Worker; };
  if (mode == Mode::Master || std::ranges::none_of(cluster.nodes, is_worker)) return {};
  return fail(ErrorCode::Conflict, "this is a cluster with workers; start the server with --mode master");
}

class RunningServer final : public Server {
 public:
  RunningServer(net::Loop& loop, DataDirectory directory, std::unique_ptr<Store> store, Stored stored, Face face,
                const ServerOptions& options)
      : directory_(std::move(directory)),
        face_(std::move(face)),
        credentials_(*stored.credentials),
        keyring_(directory_, face_.fingerprint, face_.own_fingerprint),
        vault_(directory_.secret_key(), std::move(stored.secrets)),
        ledger_(loop, std::move(store), std::move(stored), {.mode = options.mode, .kernel = options.kernel}),
        api_(loop, ledger_, keyring_, vault_, face_.host) {}

  Result<> open(net::Loop& loop, const ServerOptions& options) {
    auto listening = net::HttpServer::listen(
        loop, {.address = options.listen,
               .body_limit = limits::kRequestBytes,
               .on_request = [this](const auto& exchange) { api_.handle(exchange); },
               .refusal =
                   [](int status, const std::string& cause) {
                     return error_response(status, status == 400 ? "invalid" : "too_large", cause);
                   },
               .identity = face_.identity,
               .on_head = [this](const net::Request& head) { return api_.screen(head); }});
    if (!listening) return fail(ErrorCode::Unavailable, "{}", listening.error());
    http_ = std::move(*listening);
    if (const auto key = vault_.key(); !key) spdlog::warn("{}", key.error().message);

    // Listed before its agent connects, so that the first request finds it.
    Cluster& cluster = ledger_.cluster();
    if (cluster.find_node(options.machine.name) == nullptr)
      cluster.put(Node{.reported = options.machine, .role = Role::Master});
    const auto configured = options.config ? read_config(cluster, *options.config) : Result<>();
    if (!configured) return configured;
    ledger_.commit_soon();  // On a full disk it can still answer questions and keep agents company.
    if (const auto written = directory_.write("ca.crt", face_.authority); !written)
      spdlog::warn("{}", written.error().message);  // An earlier one is as good.
    return keyring_.adopt(credentials_).and_then([&] { return directory_.write("address", local_address().url()); });
  }

  [[nodiscard]] net::Address address() const override { return face_.public_address(http_->address()); }
  [[nodiscard]] net::Address local_address() const override { return face_.local_address(http_->address()); }
  [[nodiscard]] std::string local_token() const override { return keyring_.local_token(); }
  [[nodiscard]] std::string join_token() const override { return keyring_.show(keyring_.credentials().join); }

 private:
  DataDirectory directory_;
  Face face_;
  Credentials credentials_;
  Keyring keyring_;
  Vault vault_;
  Ledger ledger_;
  Api api_;
  std::unique_ptr<net::HttpServer> http_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(net::Loop& loop, const ServerOptions& options) {
  std::optional<Backup> backup;
  if (!options.restore.empty()) {
    auto read = read_backup(options.restore);
    if (!read) return pass(read);
    if (const auto fits = check_mode(read->stored.cluster, options.mode); !fits) return pass(fits);
    backup = std::move(*read);
  }
  auto directory = DataDirectory::take(options.data_dir);
  if (!directory) return pass(directory);
  auto store = open_sqlite_store(directory->database());
  if (!store) return pass(store);
  auto stored = open_cluster(**store, std::move(backup), directory->secret_key());
  if (!stored) return pass(stored);
  if (const auto fits = check_mode(stored->cluster, options.mode); !fits) return pass(fits);
  auto face = Face::make(options, stored->credentials->tls_key);
  if (!face) return pass(face);

  auto server = std::make_unique<RunningServer>(loop, std::move(*directory), std::move(*store), std::move(*stored),
                                                std::move(*face), options);
  if (const auto opened = server->open(loop, options); !opened) return pass(opened);
  return server;
}

}  // namespace berth
