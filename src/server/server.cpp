#include "server/server.h"

#include "control/node_requests.h"
#include "model/limits.h"
#include "server/api.h"
#include "server/data_directory.h"
#include "server/tokens.h"

namespace berth {
namespace {

/// Gives a new cluster its id and its tokens.
Result<> found_cluster(Store& store, Stored& stored) {
  if (stored.credentials) return {};
  stored.credentials = {new_token("admin"), new_token("join")};
  stored.cluster.header.cluster = random_hex(8);
  Batch batch;
  batch.add(*stored.credentials);
  batch.add(Changes{stored.cluster.header});
  return store.commit(batch.writes());
}

Result<> check_mode(const Snapshot& cluster, Mode mode) {
  const auto is_worker = [](const auto& node) { return node.second.role == Role::Worker; };
  if (mode == Mode::Master || std::ranges::none_of(cluster.nodes, is_worker)) return {};
  return fail(ErrorCode::Conflict,
              "this data directory holds a cluster with workers; start the server with --mode master");
}

class RunningServer final : public Server {
 public:
  RunningServer(net::Loop& loop, DataDirectory directory, std::unique_ptr<Store> store, Stored stored,
                const ServerOptions& options)
      : directory_(std::move(directory)),
        credentials_(*stored.credentials),
        ledger_(loop, std::move(store), std::move(stored), {.mode = options.mode, .kernel = options.kernel}),
        api_(loop, ledger_, credentials_, local_token_) {}

  Result<> open(net::Loop& loop, const ServerOptions& options) {
    auto listening = net::HttpServer::listen(
        loop, {.address = options.listen,
               .body_limit = limits::kRequestBytes,
               .on_request = [this](const auto& exchange) { api_.handle(exchange); },
               .refusal =
                   [](int status, const std::string& cause) {
                     return error_response(status, status == 400 ? "invalid" : "too_large", cause);
                   }});
    if (!listening) return fail(ErrorCode::Unavailable, "{}", listening.error());
    http_ = std::move(*listening);

    // Listed before its agent connects, so that the first request finds it.
    Cluster& cluster = ledger_.cluster();
    if (cluster.find_node(options.machine.name) == nullptr)
      cluster.put(Node{.reported = options.machine, .role = Role::Master});
    return (options.config ? read_config(cluster, *options.config) : Result<>())
        .and_then([&] { return ledger_.commit(); })
        .and_then([&] { return directory_.write("admin.token", credentials_.admin); })
        .and_then([&] { return directory_.write("join.token", credentials_.join); })
        .and_then([&] { return directory_.write("address", address().url()); });
  }

  [[nodiscard]] net::Address address() const override { return http_->address(); }
  [[nodiscard]] const std::string& local_token() const override { return local_token_; }

 private:
  DataDirectory directory_;
  Credentials credentials_;
  std::string local_token_ = new_token("local");
  Ledger ledger_;
  Api api_;
  std::unique_ptr<net::HttpServer> http_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(net::Loop& loop, const ServerOptions& options) {
  if (!options.listen.is_loopback()) {
    return invalid(
        "--listen {}: only loopback addresses are allowed, because tokens would cross the network without TLS",
        options.listen.host);
  }
  auto directory = DataDirectory::take(options.data_dir);
  if (!directory) return pass(directory);
  auto store = open_sqlite_store(directory->database());
  if (!store) return pass(store);
  auto stored = load_all(**store);
  if (!stored) return pass(stored);
  const auto ready =
      check_mode(stored->cluster, options.mode).and_then([&] { return found_cluster(**store, *stored); });
  if (!ready) return pass(ready);

  auto server =
      std::make_unique<RunningServer>(loop, std::move(*directory), std::move(*store), std::move(*stored), options);
  if (const auto opened = server->open(loop, options); !opened) return pass(opened);
  return server;
}

}  // namespace berth
