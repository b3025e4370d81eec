#pragma once

#include <string_view>
#include <vector>

#include "formats/nomad/stanza.h"

namespace berth::nomad {

/// The keys that Nomad allows in one type of block, by what Berth does with them.
struct Vocabulary {
  using Words = std::vector<std::string_view>;

  /// Blocks that are read, and have a vocabulary of their own.
  Words blocks;
  /// Keys that are read. Their reader notes any value that it cannot honour.
  Words read;
  /// The job runs the same without these, and not without those.
  Words idle;
  Words vital;

  [[nodiscard]] Words all() const;
};

[[nodiscard]] const Vocabulary& vocabulary_of(std::string_view type);
[[nodiscard]] bool takes_label(std::string_view type);

/// Notes every key of the block, and of those in it, that is not read. One that Nomad does not have is a problem where
/// a person wrote the job; where Nomad did, it is something of a later Nomad's.
void audit(const Stanza& stanza, bool written_by_nomad);

}  // namespace berth::nomad
