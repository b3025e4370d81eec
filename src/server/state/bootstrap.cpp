#include "server/state/bootstrap.h"

#include "control/nodes/recovery.h"
#include "model/text.h"
#include "net/certificates.h"
#include "os/whole_file.h"
#include "server/auth/crypto.h"
#include "server/auth/keyring.h"

namespace berth {
namespace {

Result<> restore_key(const std::filesystem::path& file, const std::string& key) {
  const std::string existing(trim(read_file(file).value_or("")));
  if (key.empty() || existing == key) return {};
  if (existing.empty()) return replace_file(file, key + '\n');
  return fail(ErrorCode::Conflict, "--restore: {} is not the backup's key; move it away first",
              printable(file.string()));
}

}  // namespace

Result<Stored> open_cluster(Store& store, std::optional<Backup> backup, const std::filesystem::path& secret_key) {
  auto stored = load_all(store);
  if (!stored) return stored;
  if (backup && stored->credentials) {
    return fail(ErrorCode::Conflict,
                "--restore: the store holds a cluster already, which would be lost; leave out --restore to run it, or "
                "restore into a new --data-dir, or move berth.db* out of this one");
  }
  if (stored->credentials && !stored->credentials->tls_key.empty()) return stored;

  if (backup) {
    if (const auto written = restore_key(secret_key, backup->secret_key); !written) return propagate(written);
    *stored = std::move(backup->stored);
    prepare_restored(stored->cluster, std::chrono::floor<Duration>(std::chrono::system_clock::now()));
  } else if (!stored->credentials) {
    stored->credentials = {new_token(Access::Admin), new_token(Access::Join)};
    stored->cluster.header.cluster = random_hex(8);
  }
  if (stored->credentials->tls_key.empty()) stored->credentials->tls_key = net::make_key();
  Batch batch;
  batch.add(*stored);
  return store.commit(batch.writes()).map([&] { return std::move(*stored); });
}

}  // namespace berth
