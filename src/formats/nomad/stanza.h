#pragma once

#include "formats/foreign/section.h"

namespace berth::nomad {

/// An evaluated block of a job, whether it was written as a block, as a map or as JSON.
class Stanza : public Section {
 public:
  Stanza(std::string_view type, Datum body, Diagnostics& diagnostics);

  [[nodiscard]] std::string label() const;
  [[nodiscard]] std::vector<Stanza> blocks(std::string_view key) const;
  /// For a block that may be given once.
  [[nodiscard]] Stanza block(std::string_view key) const;
  /// This block, with the other's values for the keys that it does not set.
  [[nodiscard]] Stanza inheriting(const Stanza& other) const;
  /// The keys and texts of blocks such as `env`.
  [[nodiscard]] Datum::Map pairs(std::string_view key) const;
};

}  // namespace berth::nomad
