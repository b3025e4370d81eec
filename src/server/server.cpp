#include "server/server.h"

#include <spdlog/spdlog.h>

#include "model/limits.h"
#include "model/text.h"
#include "net/threaded_server.h"
#include "os/whole_file.h"
#include "server/api/access.h"
#include "server/api/event_feed.h"
#include "server/api/pages.h"
#include "server/auth/server_identity.h"
#include "server/leadership/candidate.h"
#include "server/leadership/join_cluster.h"
#include "server/state/bootstrap.h"

namespace berth {
namespace {

/// The token of a request with a larger body is checked before the body is read. Smaller ones are left to the leader,
/// since a server that does not lead may not know a new token yet.
constexpr std::int64_t kLargestBodyReadUnchecked = 64 << 10;

Result<> check_mode(const Snapshot& cluster, Mode mode) {
  const auto is_worker = [](const auto& node) { return node.second.role == Role::Worker; };
  if (mode == Mode::Master || std::ranges::none_of(cluster.nodes, is_worker)) return {};
  return fail(ErrorCode::Conflict, "this is a cluster with workers; start the server with --mode master");
}

std::optional<net::Response> answer_without_the_cluster(const net::Request& request) {
  if (request.method == "GET" && request.path.size() == 1 && request.path[0] == "health")
    return json_response({{"status", "ok"}});
  return dashboard_file(request);
}

class RunningServer final : public Server {
 public:
  RunningServer(net::Loop& loop, DataDirectory directory, ServerOptions options)
      : loop_(loop), directory_(std::move(directory)), options_(std::move(options)) {
    if (options_.secret_key.empty()) options_.secret_key = directory_.secret_key();
  }

  // Putting a large cluster away takes a while, in which clients should be turned away and not kept waiting.
  ~RunningServer() override {
    if (http_) http_->stop_taking_requests();
  }
  RunningServer(const RunningServer&) = delete;
  RunningServer& operator=(const RunningServer&) = delete;

  Result<> start_on_sqlite(std::optional<Backup> backup) {
    const std::filesystem::path mark = directory_.etcd_mark();
    if (!backup && std::filesystem::exists(mark)) {
      return fail(
          ErrorCode::Conflict,
          "this data directory last served a cluster in etcd, and without --store the server would stop the pods "
          "that only etcd knows of; give --store, or --restore a backup, or delete {} to go on all the same",
          printable(mark.string()));
    }
    const IfEmpty if_empty = !backup && directory_.has_served_a_cluster() ? IfEmpty::Refuse : IfEmpty::Create;
    auto store = open_sqlite_store(directory_.database(), if_empty);
    if (!store) return propagate(store);
    auto stored = open_cluster(**store, std::move(backup), options_.secret_key);
    if (!stored) return propagate(stored);
    std::error_code ignored;
    std::filesystem::remove(mark, ignored);
    return check_mode(stored->cluster, options_.mode)
        .and_then([&] { return listen(*stored->credentials); })
        .and_then([&] {
          servers_ = {.own = address().url(), .all = {address().url()}};
          leader_.emplace(loop_, std::move(*store), std::move(*stored), options_,
                          ServerContext{*keyring_, servers_, identity_.host});
          return leader_->begin(options_);
        });
  }

  Result<> start_on_etcd(std::optional<Backup> backup) {
    const auto exposed = [](const net::Address& member) { return !member.tls && !member.is_loopback(); };
    if (std::ranges::any_of(options_.etcd->members, exposed))
      spdlog::warn("etcd is reached without TLS, so the cluster's tokens cross the network unencrypted; see --etcd-ca");
    return join_or_create_cluster(options_, std::move(backup))
        .and_then([&](const Credentials& credentials) { return listen(credentials); })
        .and_then([&] { return directory_.write(DataDirectory::kEtcdMark, options_.etcd->prefix); })
        .map([&] {
          if (!read_file(options_.secret_key)) {
            spdlog::warn(
                "there is no {}: if the cluster has secrets, copy that file here before this server has to lead",
                printable(options_.secret_key.string()));
          }
          candidate_.emplace(loop_, options_, *keyring_, address(), identity_.host);
        });
  }

  [[nodiscard]] net::Address address() const override { return identity_.public_address(http_->address()); }
  [[nodiscard]] net::Address local_address() const override { return identity_.local_address(http_->address()); }
  [[nodiscard]] std::string local_token() const override { return keyring_->local_token(); }
  [[nodiscard]] std::string join_token() const override { return keyring_->full_token(keyring_->credentials().join); }

 private:
  Result<> listen(const Credentials& credentials) {
    auto identity = ServerIdentity::make(options_, credentials.tls_key);
    if (!identity) return propagate(identity);
    identity_ = std::move(*identity);
    keyring_.emplace(directory_, identity_.fingerprint, identity_.own_fingerprint);
    auto listening = net::listen_on_own_thread(
        loop_,
        {.address = options_.listen,
         .body_limit = limits::kRequestBytes,
         .on_request = [this](const auto& exchange) { handle(exchange); },
         .refusal =
             [](int status, const std::string& cause) {
               return error_response(status, status == 400 ? "invalid" : "too_large", cause);
             },
         .identity = identity_.identity,
         .on_head = [this](const net::Request& head) { return check_access_before_body(head); },
         .is_urgent = reads_events},
        // On etcd, `/health` is how others learn that a leader is stuck, so there it must wait for the loop.
        options_.etcd ? dashboard_file : answer_without_the_cluster);
    if (!listening) return fail(ErrorCode::Unavailable, "{}", listening.error());
    http_ = std::move(*listening);
    if (const auto written = directory_.write("ca.crt", identity_.authority); !written)
      spdlog::warn("{}", written.error().message);  // A copy from an earlier start is still valid.
    return keyring_->adopt(credentials).and_then([&] { return directory_.write("address", local_address().url()); });
  }

  /// Runs on the thread of the sockets.
  [[nodiscard]] std::optional<net::Response> check_access_before_body(const net::Request& head) const {
    const auto length = head.headers.find("content-length");
    if (length != head.headers.end() && to_integer(length->second) <= kLargestBodyReadUnchecked) return std::nullopt;
    const Result<> allowed = check_access(keyring_->identify(head), head);
    return allowed ? std::nullopt : std::optional(error_response(allowed.error()));
  }

  void handle(const std::shared_ptr<net::Exchange>& exchange) {
    if (auto answer = answer_without_the_cluster(exchange->request())) return exchange->respond(std::move(*answer));
    candidate_ ? candidate_->handle(exchange) : leader_->api().handle(exchange);
  }

  net::Loop& loop_;
  DataDirectory directory_;
  ServerOptions options_;
  ServerIdentity identity_;
  std::optional<Keyring> keyring_;
  /// It outlasts the leader, whose last answers it sends.
  std::unique_ptr<net::HttpServer> http_;
  Servers servers_;
  /// On SQLite the server always leads. On etcd it is a candidate instead.
  std::optional<Leader> leader_;
  std::optional<Candidate> candidate_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(net::Loop& loop, const ServerOptions& options) {
  std::optional<Backup> backup;
  if (!options.restore.empty()) {
    auto read = read_backup(options.restore);
    if (!read) return propagate(read);
    if (const auto fits = check_mode(read->stored.cluster, options.mode); !fits) return propagate(fits);
    backup = std::move(*read);
  }
  auto directory = DataDirectory::take(options.data_dir);
  if (!directory) return propagate(directory);
  auto server = std::make_unique<RunningServer>(loop, std::move(*directory), options);
  const auto started =
      options.etcd ? server->start_on_etcd(std::move(backup)) : server->start_on_sqlite(std::move(backup));
  if (!started) return propagate(started);
  return server;
}

}  // namespace berth
