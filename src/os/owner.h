#pragma once

#include <sys/types.h>

namespace berth {

/// Whom a file belongs to.
struct Owner {
  uid_t user;
  gid_t group;
};

}  // namespace berth
