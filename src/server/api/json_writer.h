#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/json.h"

// JSON that is written a small piece at a time, so that other work can be done between the pieces. The text is that
// which `dump` gives for the whole.
namespace berth {

/// Appends the next piece, which may be empty, and returns whether another follows. It is not called again after that.
using JsonWriter = std::function<bool(std::string& out)>;

/// All in one piece.
[[nodiscard]] JsonWriter json_value(const Json& value);
/// A list of `item(0)` to `item(count - 1)`, each made when its turn comes. A null item is left out.
[[nodiscard]] JsonWriter json_list(std::size_t count, std::function<Json(std::size_t)> item);
/// The same, for items that are long themselves.
[[nodiscard]] JsonWriter json_nested_list(std::size_t count, std::function<JsonWriter(std::size_t)> item);

struct JsonMember {
  std::string name;
  JsonWriter value;
};
[[nodiscard]] JsonWriter json_object(std::vector<JsonMember> members);
/// Makes one piece of all that the writer gives.
[[nodiscard]] JsonWriter in_one_piece(JsonWriter writer);

}  // namespace berth
