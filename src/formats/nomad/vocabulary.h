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
  /// Keys that are read. Their reader reports any value that it cannot honour.
  Words read;
  /// Keys without which the job runs the same.
  Words ignored;
  /// Keys without which it would run differently.
  Words unsupported;

  [[nodiscard]] Words all() const;
};

[[nodiscard]] const Vocabulary& vocabulary_of(std::string_view type);
[[nodiscard]] bool takes_label(std::string_view type);

/// Reports every key of the block, and of the blocks in it, that is not read. An unknown key is an error where a person
/// wrote the job. Where Nomad wrote it, the key is taken to come from a later Nomad, and counts as unsupported.
void check_keys(const Stanza& stanza, bool written_by_nomad);

}  // namespace berth::nomad
