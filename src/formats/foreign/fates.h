#pragma once

#include "formats/foreign/section.h"

namespace berth {

/// What Berth does with the keys of one kind of section. Any other key is an error, unless it starts with `x-`.
struct Fates {
  /// Words with spaces between them.
  std::string_view used;
  std::string_view ignored{};
  std::string_view unsupported{};

  [[nodiscard]] std::vector<std::string> keys() const;
};

/// Reports each key that is not used. Messages name the `format`, and its word for what is being run.
void check_fates(const Section& section, const Fates& fates, std::string_view format, std::string_view subject);

}  // namespace berth
