#pragma once

#include <map>
#include <string>

#include "store/store.h"

namespace berth::etcd {

using Records = std::map<std::string, std::string, std::less<>>;

/// Writes as compressed bytes: Zstandard frames, each holding whole writes. A write is the length of its key, the key,
/// the length of its value or 2^32 - 1 for a deletion, and the value. Lengths are four bytes, the lowest first.
class Parcel {
 public:
  void add(std::string_view key, const std::string* value);
  /// To be called once, after the last `add`.
  [[nodiscard]] std::string seal();
  /// Before compressing.
  [[nodiscard]] std::size_t weight() const { return weight_; }

  /// Makes a parcel's writes, and returns its weight.
  [[nodiscard]] static Result<std::size_t> unpack(std::string_view bytes, Records& records);

 private:
  void add_field(const std::string_view* text);
  void close_frame();

  std::string frame_;
  std::string bytes_;
  std::size_t weight_ = 0;
};

}  // namespace berth::etcd
