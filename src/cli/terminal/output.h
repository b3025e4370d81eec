#pragma once

#include <functional>
#include <string>

#include "cli/command.h"
#include "formats/json.h"

// Printing a command's result, and turning the members of the server's JSON into text.
namespace berth::cli {

/// Prints the reply as JSON under `--json`, and otherwise through `show`. Returns `kDone`, or the reply's error.
Result<int> print_result(const Arguments& arguments, const Result<Json>& reply,
                         const std::function<void(const Json&)>& show);
void print_json(const Json& value);
/// A string as it is, a null as `-`, anything else as JSON.
[[nodiscard]] std::string text(const Json& value);
/// `name`, or `project/name` outside the default project, from the members `project` and `member`.
[[nodiscard]] std::string qualified(const Json& view, const char* member);
/// `project/name`, even in the default project.
[[nodiscard]] std::string full_name(const Json& view, const char* member);
/// Whether a node's view is that of a master that is not cordoned, and yet takes no pods.
[[nodiscard]] bool is_closed_master(const Json& node);
/// A node's scheduling, with `closed` in place of `open` for such a master.
[[nodiscard]] std::string scheduling_of(const Json& node);
/// One of a list of `changes`, as `key: before -> after`.
[[nodiscard]] std::string change_text(const Json& change);
/// An RFC 3339 time as `2026-01-31 12:00:00`, in UTC.
[[nodiscard]] std::string clock_time(const Json& time);

}  // namespace berth::cli
