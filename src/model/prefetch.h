#pragma once

#include <cstddef>

namespace berth {

/// Has the processor fetch a large object all at once, so that reading its members does not wait for each in turn.
template <class Object>
void fetch_into_cache(const Object& object) {
  constexpr std::size_t kCacheLine = 64;
  for (std::size_t offset = 0; offset < sizeof object; offset += kCacheLine)
    __builtin_prefetch(reinterpret_cast<const char*>(&object) + offset);
}

}  // namespace berth
