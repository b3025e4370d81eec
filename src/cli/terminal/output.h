#pragma once

#include <functional>
#include <string>

#include "cli/command.h"
#include "formats/json.h"

// A command's result as JSON, and its members as text.
namespace berth::cli {

/// Prints a reply: as it is under `--json`, else through `show`.
Result<int> print_result(const Arguments& arguments, const Result<Json>& reply,
                         const std::function<void(const Json&)>& show);
void print_json(const Json& value);
/// A string as it is, a null as `-`, anything else as JSON.
[[nodiscard]] std::string text(const Json& value);
/// `name`, or `project/name` outside the default project, from the members `project` and `member`.
[[nodiscard]] std::string qualified(const Json& view, const char* member);
/// The same, with the project whatever it is.
[[nodiscard]] std::string full_name(const Json& view, const char* member);
/// An RFC 3339 time as `2026-01-31 12:00:00`, in UTC.
[[nodiscard]] std::string clock_time(const Json& time);

}  // namespace berth::cli
