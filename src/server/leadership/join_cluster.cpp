#include "server/leadership/join_cluster.h"

#include <spdlog/spdlog.h>

#include "formats/codec/codec.h"
#include "model/text.h"
#include "server/state/bootstrap.h"
#include "store/etcd/etcd_store.h"

namespace berth {
namespace {

constexpr Duration kWaitForEtcd = 20s;
/// What a server says of itself while it makes the cluster, and listens nowhere.
constexpr std::string_view kFounder = "founding";

Result<Credentials> found_in_etcd(const ServerOptions& options, const std::shared_ptr<etcd::Term>& term,
                                  std::optional<Backup> backup) {
  return etcd::open_store(*options.etcd, term)
      .and_then([&](const std::unique_ptr<Store>& store) {
        return open_cluster(*store, std::move(backup), options.secret_key);
      })
      .map([](const Stored& stored) { return *stored.credentials; });
}

}  // namespace

Result<Credentials> credentials_in(const std::string& record) {
  auto credentials = decode<Credentials>(record);
  if (!credentials) return invalid("etcd: the credentials cannot be read: {}", credentials.error().message);
  return credentials;
}

Result<Credentials> join_or_found(const ServerOptions& options, std::optional<Backup> backup) {
  etcd::Gateway gateway(*options.etcd);
  std::optional<etcd::Election> election;
  std::string trouble = "another server is still making the cluster";
  const auto deadline = std::chrono::steady_clock::now() + kWaitForEtcd;
  for (bool told = false; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(50ms)) {
    const auto read = etcd::read_credentials(gateway);
    if (!read && read.error().code != ErrorCode::Unavailable) return propagate(read);
    if (!read) {
      trouble = read.error().message;
      if (!std::exchange(told, true)) spdlog::warn("waiting for etcd: {}", trouble);
    } else if (!read->empty() && backup) {
      return fail(ErrorCode::Conflict,
                  "--restore: etcd holds a cluster under {} already, which would be lost; leave out --restore to run "
                  "it, or give another prefix, as in etcd://HOST:PORT/berth2",
                  options.etcd->prefix);
    } else if (!read->empty()) {
      return credentials_in(*read);
    } else if (!election) {
      election.emplace(*options.etcd, std::string(kFounder), [] {});
    } else if (const etcd::Standings standings = election->standings(); standings.term) {
      return found_in_etcd(options, standings.term, std::move(backup));
    } else if (!standings.trouble.empty()) {
      trouble = standings.trouble;
    }
  }
  return fail(ErrorCode::Unavailable, "--store: gave up on etcd after {}: {}", spell(kWaitForEtcd), trouble);
}

}  // namespace berth
