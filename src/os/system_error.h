#pragma once

#include <cerrno>
#include <string_view>
#include <system_error>

#include "model/result.h"

namespace berth {

/// The error for a system call that has just failed: "cannot ACTION SUBJECT: " and the text for `errno`.
[[nodiscard]] inline tl::unexpected<Error> cannot(std::string_view action, std::string_view subject) {
  return fail(ErrorCode::Unavailable, "cannot {} {}: {}", action, subject, std::generic_category().message(errno));
}

}  // namespace berth
