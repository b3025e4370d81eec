#include "server/auth/vault.h"

#include "model/text.h"
#include "os/whole_file.h"
#include "server/auth/crypto.h"

namespace berth {
namespace {

std::string id_of(const std::string& key) { return sha256("berth key id " + key).substr(0, 16); }

}  // namespace

bool was_deployed(const Deployment& deployment, int version) {
  return version == deployment.version || std::ranges::count(deployment.completed, version) > 0;
}

Vault::Vault(std::filesystem::path key_file, Secrets secrets, bool may_make_key)
    : key_file_(std::move(key_file)), secrets_(std::move(secrets)), may_make_key_(may_make_key) {}

const std::string* Vault::resolve(std::string_view project, const std::string& variable) const {
  auto found = secrets_.find(fmt::format("{}/{}", project, variable));
  if (found == secrets_.end()) found = secrets_.find(variable);
  return found == secrets_.end() ? nullptr : &found->first;
}

Result<> Vault::check(const Spec& spec) {
  for (const std::string& variable : spec.pod.needed_secrets()) {
    if (resolve(spec.project, variable) == nullptr) {
      return invalid("{0}: secrets: there is no secret {1}; set it first, with `berth secret set {1}`",
                     short_key(spec.key()), variable);
    }
    if (const auto readable = key(); !readable) return propagate(readable);
  }
  return {};
}

void Vault::fill(Cluster& cluster, Assignment& assignment) {
  for (PodOrder& order : assignment.run) {
    const Deployment& record = cluster.deployment(order.deployment).record;
    if (!was_deployed(record, order.version)) continue;
    // A project's token could else remove its own secret of that name, and be given the cluster's.
    const bool takes_cluster_secrets =
        !record.from_project_token || permissions_of(cluster.config().access.permissions, record.spec.project)
                                          .allows(Privilege::ClusterSecrets, true);
    for (const std::string& variable : order.pod->needed_secrets()) {
      const std::string* name = resolve(project_in(order.deployment), variable);
      if (name == nullptr || (*name == variable && !takes_cluster_secrets) || !key()) continue;
      if (auto value = unseal(key_, *name, secrets_.at(*name).box)) order.secrets[variable] = std::move(*value);
    }
  }
}

Result<SealedSecret> Vault::seal(const std::string& name, std::string_view value, Time now) {
  if (secrets_.empty() && !std::filesystem::exists(key_file_)) {
    if (!may_make_key_) {
      return fail(ErrorCode::Conflict,
                  "secrets need a key, which is not kept in etcd; make one with `openssl rand -hex 32`, "
                  "and put it on every server, as {} on this one",
                  printable(key_file_.string()));
    }
    if (const auto made = replace_file(key_file_, random_hex(kKeyBytes) + '\n'); !made) return propagate(made);
  }
  return read_key().map([&](const std::string& read) {
    key_ = read;
    return SealedSecret{id_of(key_), berth::seal(key_, name, value), now};
  });
}

Result<std::map<std::string, std::string>> Vault::read(const std::string& project, const std::string& path,
                                                       bool is_prefix) {
  if (const auto readable = key(); !readable) return propagate(readable);
  const std::string start = project + '/' + path;
  std::map<std::string, std::string> values;
  for (auto secret = secrets_.lower_bound(start); secret != secrets_.end(); ++secret) {
    const std::string& name = secret->first;
    if (is_prefix ? !name.starts_with(start) : name != start) break;
    if (auto value = unseal(key_, name, secret->second.box)) values.emplace(name_in(name), std::move(*value));
  }
  return values;
}

void Vault::put(const std::string& name, const SealedSecret* secret) {
  ++changes_;
  if (secret == nullptr) {
    secrets_.erase(name);
  } else {
    secrets_[name] = *secret;
  }
}

Result<std::string> Vault::key() {
  if (!key_.empty() || secrets_.empty()) return key_;
  return read_key().map([&](const std::string& read) {
    ++changes_;
    return key_ = read;
  });
}

Result<std::string> Vault::read_key() const {
  const std::string path = printable(key_file_.string());
  const auto text = read_file(key_file_);
  const auto unusable = [&](const std::string& problem) {
    return fail(ErrorCode::Unavailable, "{}; {}", problem,
                secrets_.empty() ? "the cluster has no secrets yet, so a new key will do: `openssl rand -hex 32`"
                                 : "it is the key of the cluster's secrets, so copy it there from the server that "
                                   "made it, or from secret_key in the first line of a backup");
  };
  if (!text) return unusable(text.error().message);
  std::string read(trim(*text));
  if (!is_key(read)) return unusable(path + " is not a key: that is 64 hexadecimal digits");
  if (!secrets_.empty() && secrets_.begin()->second.key_id != id_of(read))
    return unusable(path + " is not the key that the cluster's secrets were encrypted with");
  return read;
}

}  // namespace berth
