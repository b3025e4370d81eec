#pragma once

namespace berth {

/// The map's value for the key, or null.
template <class Map, class Key>
[[nodiscard]] auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace berth
