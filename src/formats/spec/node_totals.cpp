#include "formats/spec/node_totals.h"

#include <algorithm>

#include "formats/document/reader.h"
#include "model/limits.h"

namespace berth {
namespace {

/// A longer string takes a block of memory of its own.
constexpr std::size_t kLongestInlineText = 15;
/// A node keeps a counted resource in three places.
constexpr std::size_t kWeightOfResource = 3;

}  // namespace

Result<> NodeTotals::add(const Value& entry) {
  const Value& given = entry["count"];
  const std::size_t count = given ? parse_whole(given.text, 0, limits::kNodes).value_or(1) : 1;
  nodes_ += count;
  const auto add_label = [&](const Value& label, Names& names, std::size_t weight) {
    labels_ += count * weight;
    text_bytes_ += count * (label.key.size() + label.text.size());
    if (names.size() <= limits::kColumns) names.insert(std::string(label.key));
  };
  for (const Value& member : entry.children()) {
    text_bytes_ += count * member.text.size();
    if (!member.is_map()) continue;
    for (const Value& inner : member.children()) {
      if (member.key == "labels") {
        add_label(inner, label_names_, std::max(inner.key.size(), inner.text.size()) > kLongestInlineText ? 2 : 1);
      } else if (!named<Dimension>(inner.key)) {
        add_label(inner, resource_names_, kWeightOfResource);
      }
    }
  }
  return check();
}

Result<> NodeTotals::add_table(std::size_t rows, std::size_t columns) {
  nodes_ += rows;
  table_columns_ = std::max(table_columns_, columns);
  return check();
}

Result<> NodeTotals::check() const {
  if (nodes_ > limits::kNodes) return invalid("more than the limit of 1,000,000 nodes");
  if (labels_ > limits::kNodeLabels)
    return invalid(
        "more than the limit of 10,000,000 labels and counted resources on all nodes together, where a long label "
        "counts twice and a resource three times");
  if (text_bytes_ > limits::kNodeTextBytes)
    return invalid("more than the limit of 256 MiB of names and labels on all nodes together");
  const std::size_t names = table_columns_ + label_names_.size() + resource_names_.size();
  if (names > limits::kColumns)
    return invalid("more than the limit of 100,000 different names of labels and resources");
  if (nodes_ * (names + resource_names_.size()) > limits::kNodeCells)
    return invalid("{} nodes times {} different names of labels and resources is more than the limit of 200,000,000",
                   nodes_, names);
  return {};
}

}  // namespace berth
