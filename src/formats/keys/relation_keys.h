#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The rows that say what a deployment waits for and uses, and how others reach it. They are read after its `ports`.
[[nodiscard]] KeyTable<Spec>::Rows relation_keys();

// A route's host and path are made only of characters that no proxy's configuration takes for anything but text.
[[nodiscard]] Result<std::string> parse_route_host(std::string_view text);
[[nodiscard]] Result<std::string> parse_route_path(std::string_view text);

}  // namespace berth::keys
