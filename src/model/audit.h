#pragma once

#include <string>

#include "model/names.h"
#include "model/time.h"

namespace berth {

enum class AuditOutcome {
  Done,
  /// The token was wrong, or may not do that.
  Refused,
  /// It was allowed, and could not be done.
  Failed,
};
template <>
inline constexpr auto kNames<AuditOutcome> = names("done", "refused", "failed");

/// One request to change something, or one that was refused.
struct AuditEntry {
  Time at;
  /// The token's name. Empty where the server does not know the token.
  std::string token;
  std::string address;
  /// The method and the path.
  std::string action;
  /// Empty unless it concerns just one.
  std::string project;
  AuditOutcome outcome = AuditOutcome::Done;
  /// What it changed, or why it did not.
  std::string reason;
};

}  // namespace berth
