#include "server/auth/keyring.h"

#include <algorithm>

#include "model/text.h"
#include "model/token.h"
#include "server/auth/crypto.h"

namespace berth {
namespace {

std::string_view token_in(const net::Request& request) {
  constexpr std::string_view kScheme = "bearer ";
  const auto header = request.headers.find("authorization");
  if (header == request.headers.end() || lower(header->second.substr(0, kScheme.size())) != kScheme) return {};
  return trim(std::string_view(header->second).substr(kScheme.size()));
}

bool has_expired(const Token& token) { return token.expires && std::chrono::system_clock::now() >= *token.expires; }

}  // namespace

std::string new_token(Access access) {
  return fmt::format("berth_{}_{}", name_of(access), random_hex(kTokenSecretLength / 2));
}

Keyring::Keyring(const DataDirectory& directory, std::string fingerprint, std::string own_fingerprint)
    : directory_(directory), fingerprint_(std::move(fingerprint)), own_fingerprint_(std::move(own_fingerprint)) {}

Result<> Keyring::adopt(Credentials credentials) {
  const bool same_admin = credentials.admin == credentials_.admin;
  {
    const std::scoped_lock lock(mutex_);
    credentials_ = std::move(credentials);
    local_token_ = "berth_local_" + sha256("berth local token " + credentials_.tls_key);
  }
  for (const auto& [id, weak] : streams_) {
    const bool valid = id == "admin" ? same_admin : std::ranges::count(credentials_.tokens, id, &Token::id) > 0;
    if (const auto stream = weak.lock(); stream && !valid) stream->close();
  }
  return directory_.write("admin.token", full_token(credentials_.admin)).and_then([&] {
    return directory_.write("join.token", full_token(credentials_.join));
  });
}

Bearer Keyring::identify(const net::Request& request) const { return identify(token_in(request)); }

Bearer Keyring::identify(std::string_view given) const {
  const std::string_view fingerprint = fingerprint_in(given);
  if (given.empty() || (!fingerprint.empty() && fingerprint != fingerprint_ && fingerprint != own_fingerprint_))
    return {};
  const std::string token = without_fingerprint(given);
  const std::scoped_lock lock(mutex_);
  if (same_secret(token, credentials_.admin)) return {Access::Admin, "admin", "admin.token"};
  if (same_secret(token, credentials_.join)) return {Access::Join, "join", "join.token"};
  if (same_secret(token, local_token_)) return {Access::Local};
  const auto made = std::ranges::find(credentials_.tokens, sha256(token), &Token::hash);
  if (made == credentials_.tokens.end()) return {};
  const bool expired = has_expired(*made);
  return {expired ? Access::None : made->access, made->id, made->name.empty() ? made->id : made->name, made->project,
          expired};
}

std::string Keyring::full_token(const std::string& token) const { return with_fingerprint(token, fingerprint_); }

void Keyring::close_on_revocation(const Bearer& bearer, const std::shared_ptr<net::Stream>& stream) {
  std::erase_if(streams_, [](const auto& entry) { return entry.second.expired(); });
  streams_.emplace(bearer.token, stream);
}

void Keyring::close_expired() {
  for (const Token& token : credentials_.tokens) {
    if (!has_expired(token)) continue;
    while (const auto entry = streams_.extract(token.id)) {
      if (const auto stream = entry.mapped().lock()) stream->close();
    }
  }
}

}  // namespace berth
