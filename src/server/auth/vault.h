#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "control/state/cluster.h"
#include "model/credentials.h"
#include "model/protocol.h"

namespace berth {

/// False for a version that is known only from an agent's description after a restore. It gets no secrets, since the
/// agent could have made it up to obtain them.
[[nodiscard]] bool was_deployed(const Deployment& deployment, int version);

/// A cluster's secrets, encrypted with a key that is kept in a file and never in the store.
/// A secret is called `NAME`, for every project, or `project/NAME`, which that project prefers.
class Vault {
 public:
  using Secrets = std::map<std::string, SealedSecret>;

  /// `may_make_key` must be false where several servers share the cluster, since the others would lack the key.
  Vault(std::filesystem::path key_file, Secrets secrets, bool may_make_key);

  [[nodiscard]] const Secrets& secrets() const { return secrets_; }
  /// The name of the secret that supplies the variable to the project's pods, or null if there is none.
  [[nodiscard]] const std::string* resolve(std::string_view project, const std::string& variable) const;
  /// Refuses a deployment that names a secret which cannot be given to it.
  [[nodiscard]] Result<> check(const Spec& spec);
  /// Puts into each order the values that its pod may have.
  void fill(Cluster& cluster, Assignment& assignment);
  /// The project's own secret with that path, or all that start with it, by path. Fails without the key.
  [[nodiscard]] Result<std::map<std::string, std::string>> read(const std::string& project, const std::string& path,
                                                                bool is_prefix);
  /// Rises whenever `read` may give something else.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }

  /// Encrypts a value. For the cluster's first secret, it creates the key's file if that is missing.
  [[nodiscard]] Result<SealedSecret> seal(const std::string& name, std::string_view value, Time now);
  /// Applies a change that has already been stored. Null removes the secret.
  void put(const std::string& name, const SealedSecret* secret);
  /// The encryption key; empty if the cluster has no secrets. Fails if its file is missing or holds a different key.
  [[nodiscard]] Result<std::string> key();

 private:
  [[nodiscard]] Result<std::string> read_key() const;

  std::filesystem::path key_file_;
  Secrets secrets_;
  bool may_make_key_;
  /// Empty until it has been read.
  std::string key_;
  std::uint64_t changes_ = 0;
};

}  // namespace berth
