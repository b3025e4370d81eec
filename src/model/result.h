#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <string>
#include <utility>

#include "model/names.h"

namespace berth {

enum class ErrorCode { Invalid, NotFound, Conflict, Unauthorized, Unavailable, OutcomeUnknown, Forbidden, PlanChanged };
template <>
inline constexpr auto kNames<ErrorCode> = names("invalid", "not_found", "conflict", "unauthorized", "unavailable",
                                                "outcome_unknown", "forbidden", "plan_changed");

/// Why something was refused or failed. The message is written for the user.
struct Error {
  ErrorCode code = ErrorCode::Invalid;
  std::string message;
};

template <class T = void>
using Result = tl::expected<T, Error>;

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail(ErrorCode code, fmt::format_string<Args...> text, Args&&... args) {
  return tl::unexpected(Error{code, fmt::format(text, std::forward<Args>(args)...)});
}

template <class... Args>
[[nodiscard]] tl::unexpected<Error> invalid(fmt::format_string<Args...> text, Args&&... args) {
  return fail(ErrorCode::Invalid, text, std::forward<Args>(args)...);
}

/// Passes on the error of a result of another type.
template <class T>
[[nodiscard]] tl::unexpected<Error> propagate(const Result<T>& failed) {
  return tl::unexpected(failed.error());
}

/// Another name for `propagate`, which programs that use the library may call.
template <class T>
[[nodiscard]] tl::unexpected<Error> pass(const Result<T>& failed) {
  return propagate(failed);
}

}  // namespace berth
