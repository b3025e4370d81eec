#pragma once

#include <map>
#include <string>

#include "store/store.h"

namespace berth::etcd {

using Records = std::map<std::string, std::string, std::less<>>;

/// A list of writes, as a series of frames. See `store/frame.h`.
class CompressedBatch {
 public:
  /// No value is a deletion.
  void add(std::string_view key, std::optional<std::string_view> value);
  /// Returns the compressed bytes. Call it once, after the last `add`.
  [[nodiscard]] std::string finish();
  /// The size before compression. It is complete only after `finish`.
  [[nodiscard]] std::size_t raw_size() const { return raw_size_; }

  /// Applies a compressed batch to `records`, and returns its size before compression. Fails if it is damaged.
  [[nodiscard]] static Result<std::size_t> unpack(std::string_view bytes, Records& records);

 private:
  void close_frame();

  std::string frame_;
  std::string bytes_;
  std::size_t raw_size_ = 0;
};

}  // namespace berth::etcd
