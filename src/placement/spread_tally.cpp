#include "placement/spread_tally.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace berth {

SpreadTally::SpreadTally(const Spread& spread, const LabelColumn& column, const NodeSet& eligible)
    : spread_(&spread), column_(&column), parts_(column.size()), counts_(column.size()) {
  // Most often every value is found among the first few nodes.
  std::size_t unseen = column.size() - 1;
  parts_[0] = 1;
  for (std::size_t block = 0; block < eligible.blocks() && unseen > 0; ++block) {
    for_each_bit(eligible.word(block), [&](unsigned bit) {
      unseen -= 1 - std::exchange(parts_[column.of(static_cast<NodeId>(block * kBlock + bit))], 1);
    });
  }
  parts_[0] = 0;
  for (ValueId value = 1; value < parts_.size(); ++value) {
    if (parts_[value] != 0) values_.push_back(value);
  }
  values_at_fewest_ = values_.size();

  if (!spread.targets.empty()) {
    std::int64_t left = 100;
    std::vector<std::pair<ValueId, int>> targeted;
    for (const auto& [text, percent] : spread.targets) {
      left -= percent;
      if (const ValueId value = column.find(text); parts_[value] != 0) targeted.emplace_back(value, percent);
    }
    // Multiplying every percent by the number of values without a target keeps their even split whole.
    const auto others = static_cast<std::int64_t>(std::max<std::size_t>(1, values_.size() - targeted.size()));
    for (const ValueId value : values_) parts_[value] = std::max<std::int64_t>(0, left);
    for (const auto& [value, percent] : targeted) parts_[value] = percent * others;
    std::int64_t common = 0;
    for (const ValueId value : values_) common = std::gcd(common, parts_[value]);
    for (const ValueId value : values_) parts_[value] /= std::max<std::int64_t>(1, common);
  }
  for (const ValueId value : values_) {
    whole_ += parts_[value];
    largest_part_ = std::max(largest_part_, parts_[value]);
  }
}

double SpreadTally::share(ValueId value) const {
  return whole_ == 0 ? 0 : static_cast<double>(parts_[value]) / static_cast<double>(whole_);
}

void SpreadTally::set_scale(Exact scale, int replicas) {
  unit_ = largest_part_ == 0 ? 0 : spread_->weight * (scale / largest_part_);
  replicas_ = replicas;
}

void SpreadTally::add(ValueId value, int pods) {
  const int before = counts_[value];
  counts_[value] += pods;
  // Under max_skew the spread is even, so the values with a share are those found on eligible nodes.
  if (spread_->max_skew == 0 || !has_share(value) || pods == 0) return;
  if (counts_[value] < fewest_) {
    fewest_ = counts_[value];
    values_at_fewest_ = 1;
  } else if (counts_[value] == fewest_) {
    ++values_at_fewest_;
  } else if (before == fewest_ && --values_at_fewest_ == 0) {
    find_fewest();
  }
}

void SpreadTally::find_fewest() {
  fewest_ = counts_[std::ranges::min(values_, {}, [&](ValueId value) { return counts_[value]; })];
  values_at_fewest_ = std::ranges::count_if(values_, [&](ValueId value) { return counts_[value] == fewest_; });
}

}  // namespace berth
