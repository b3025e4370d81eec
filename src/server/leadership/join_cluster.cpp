#include "server/leadership/join_cluster.h"

#include <spdlog/spdlog.h>

#include "formats/codec/codec.h"
#include "model/text.h"
#include "server/state/bootstrap.h"
#include "store/etcd/etcd_store.h"

namespace berth {
namespace {

constexpr Duration kWaitForEtcd = 20s;
/// Advertised in place of an address by a server that is creating the cluster, and does not listen yet.
constexpr std::string_view kCreatorAdvertisement = "founding";

Result<Credentials> create_in_etcd(const ServerOptions& options, const std::shared_ptr<etcd::Term>& term,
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

Result<Credentials> join_or_create_cluster(const ServerOptions& options, std::optional<Backup> backup) {
  etcd::Gateway gateway(*options.etcd);
  std::optional<etcd::Election> election;
  std::string error = "another server is still making the cluster";
  const auto deadline = std::chrono::steady_clock::now() + kWaitForEtcd;
  for (bool told = false; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(50ms)) {
    const auto read = etcd::read_credentials(gateway);
    if (!read && read.error().code != ErrorCode::Unavailable) return propagate(read);
    if (!read) {
      error = read.error().message;
      if (!std::exchange(told, true)) spdlog::warn("waiting for etcd: {}", error);
    } else if (!read->empty() && backup) {
      return fail(ErrorCode::Conflict,
                  "--restore: etcd holds a cluster under {} already, which would be lost; leave out --restore to run "
                  "it, or give another prefix, as in etcd://HOST:PORT/berth2",
                  options.etcd->prefix);
    } else if (!read->empty()) {
      return credentials_in(*read);
    } else if (!election) {
      election.emplace(*options.etcd, std::string(kCreatorAdvertisement), [] {});
    } else if (const etcd::ElectionState state = election->state(); state.term) {
      return create_in_etcd(options, state.term, std::move(backup));
    } else if (!state.error.empty()) {
      error = state.error;
    }
  }
  return fail(ErrorCode::Unavailable, "--store: gave up on etcd after {}: {}", spell(kWaitForEtcd), error);
}

}  // namespace berth
