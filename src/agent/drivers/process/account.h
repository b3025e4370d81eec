#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "model/result.h"

namespace berth::agent {

struct Account {
  uid_t user = 0;
  gid_t group = 0;
  std::vector<gid_t> groups;
};

/// The account to switch to in order to run as `user`, a name or a number. None if no switch is needed. Fails if there
/// is no such user, or if the agent is not root.
[[nodiscard]] Result<std::optional<Account>> account_for(const std::string& user);

}  // namespace berth::agent
