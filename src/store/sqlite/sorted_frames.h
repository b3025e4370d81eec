#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "store/frame.h"

// Frames whose writes are in order of key, each key once. Any number of them can be read as one sorted list, with only
// those in memory whose ranges of keys overlap.
namespace berth::sqlite {

struct SortedFrame {
  /// Empty where it has no writes.
  std::string first_key;
  /// Before compression.
  std::size_t size = 0;
  std::string bytes;
};

/// Cuts writes into frames. Of two writes to one key, the later counts.
class FrameCutter {
 public:
  explicit FrameCutter(std::function<void(SortedFrame)> take) : take_(std::move(take)) {}

  void add(frame::WriteView write);
  /// Gives out the last frame, even if that is empty.
  void finish();

 private:
  void sort();

  std::function<void(SortedFrame)> take_;
  std::string writes_;
  std::string last_key_;
  bool is_sorted_ = true;
};

struct ListedFrame {
  /// A frame overrides those with lower ids.
  std::int64_t id = 0;
  std::string first_key;
};

/// Calls `visit` with the last write to each key, in order of key, until it returns false. `read` gives a frame's
/// compressed bytes. Returns false if a frame is damaged.
[[nodiscard]] bool merge_frames(std::vector<ListedFrame> frames,
                                const std::function<std::string(std::int64_t id)>& read,
                                const std::function<bool(frame::WriteView)>& visit);

}  // namespace berth::sqlite
