#include "agent/drivers/process/account.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "model/text.h"

namespace berth::agent {
namespace {

const passwd* find_user(const std::string& user) {
  if (const passwd* named = getpwnam(user.c_str())) return named;
  const auto number = to_integer(user);
  return number && std::in_range<uid_t>(*number) ? getpwuid(static_cast<uid_t>(*number)) : nullptr;
}

std::vector<gid_t> groups_of(const std::string& name, gid_t primary) {
  int count = 0;
  getgrouplist(name.c_str(), primary, nullptr, &count);
  std::vector<gid_t> groups(count);
  if (getgrouplist(name.c_str(), primary, groups.data(), &count) < 0) return {primary};
  return groups;
}

}  // namespace

Result<std::optional<Account>> account_for(const std::string& user) {
  if (user.empty()) return std::nullopt;
  const passwd* entry = find_user(user);
  if (entry == nullptr) return invalid("there is no user {} on this node", quote(user));
  if (entry->pw_uid == geteuid()) return std::nullopt;
  if (geteuid() != 0) return invalid("cannot run as {}: the agent is not root", quote(user));
  return Account{entry->pw_uid, entry->pw_gid, groups_of(entry->pw_name, entry->pw_gid)};
}

}  // namespace berth::agent
