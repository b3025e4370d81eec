#include "placement/node_group.h"

#include <algorithm>
#include <vector>

namespace berth {

std::string NodeGroup::names(const Fleet& fleet) const {
  if (count > kMostNamed) return std::to_string(count) + " nodes";
  std::vector<std::string_view> sorted(count);
  for (std::size_t i = 0; i < count; ++i) sorted[i] = fleet[first[i]].name;
  std::ranges::sort(sorted);
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) text += i + 1 == count ? " and " : ", ";
    text += sorted[i];
  }
  return text;
}

}  // namespace berth
