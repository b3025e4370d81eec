#pragma once

#include <optional>
#include <string>
#include <string_view>

// A *frame* is a list of writes, compressed with Zstandard. A write is the length of its key, the key, the length of
// its value or 2^32 - 1 for a deletion, and the value. Lengths are four bytes, little-endian.
namespace berth::frame {

/// A write whose text lies elsewhere. No value is a deletion.
struct WriteView {
  std::string_view key;
  std::optional<std::string_view> value;
};

void append_write(std::string& writes, WriteView write);
/// Takes one off the front. Nullopt where no whole write is there.
[[nodiscard]] std::optional<WriteView> take_write(std::string_view& writes);

/// Zstandard's levels. Records repeat each other so much that the quick one shrinks them nearly as well.
enum class Level { Quick = -1, Small = 1 };

void compress_onto(std::string& bytes, std::string_view writes, Level level);
/// Takes one frame off the front, and replaces `writes` with its contents. Returns false if it is damaged.
[[nodiscard]] bool take_frame(std::string_view& bytes, std::string& writes);

}  // namespace berth::frame
