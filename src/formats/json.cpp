#include "formats/json.h"

#include <cmath>

namespace berth {

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_or_discard(std::string_view text) { return Json::parse(text, nullptr, false); }

double tidy(double score) { return std::round(score * 1e9) / 1e9 + 0.0; }  // Adding 0 turns -0 into 0.

}  // namespace berth
