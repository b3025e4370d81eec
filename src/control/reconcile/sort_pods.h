#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

#include "model/pod.h"

namespace berth {

/// A stable sort that works each key out once.
template <class KeyOf>
void sort_by(std::vector<const Pod*>& pods, KeyOf key_of) {
  std::vector<std::pair<std::invoke_result_t<KeyOf, const Pod*>, const Pod*>> keyed;
  keyed.reserve(pods.size());
  for (const Pod* pod : pods) keyed.emplace_back(key_of(pod), pod);
  std::ranges::stable_sort(keyed, {}, [](const auto& entry) { return entry.first; });
  std::ranges::transform(keyed, pods.begin(), [](const auto& entry) { return entry.second; });
}

}  // namespace berth
