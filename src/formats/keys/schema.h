#pragma once

#include <string>
#include <string_view>

#include "formats/json.h"

// The pieces from which tables of keys make a JSON Schema (draft 7).
namespace berth::keys {

/// Collects the named parts of a schema, which go under its `$defs`.
class Definitions {
 public:
  /// A reference is `prefix` followed by the part's name.
  explicit Definitions(std::string_view prefix) : prefix_(prefix) {}

  /// Returns a reference to the part. Adding a name again replaces its part.
  [[nodiscard]] Json add(std::string_view name, Json part);
  [[nodiscard]] const Json& parts() const { return parts_; }

 private:
  std::string prefix_;
  Json parts_ = Json::object();
};

/// Parses JSON that is written in the source code. Throws where it is malformed.
[[nodiscard]] Json json_literal(std::string_view text);

/// The schema of a key's value with its annotations added. The default is shown only if it is a single value that a
/// user could write, and so not where it is empty, or is a 0 that stands for "none".
[[nodiscard]] Json describe_key(Json schema, std::string_view description, std::string_view examples_json,
                                const Json& default_value);

/// A list of items, or one item alone. A `most` of 0 is no limit.
[[nodiscard]] Json one_or_list(const Json& item, std::size_t most = 0);

}  // namespace berth::keys
