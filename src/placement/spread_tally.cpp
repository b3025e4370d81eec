#include "placement/spread_tally.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "model/limits.h"

namespace berth {

SpreadTally::SpreadTally(const Spread& spread, const LabelColumn& column, const NodeSet& eligible)
    : spread_(&spread),
      column_(&column),
      found_(column.found_among(eligible)),
      parts_(found_->has_value),
      whole_(static_cast<std::int64_t>(found_->values)),
      largest_part_(std::min<std::int64_t>(whole_, 1)),
      counts_(column.size()),
      values_at_fewest_(found_->values) {
  if (!spread.targets.empty()) apportion();
}

void SpreadTally::apportion() {
  int left = 100;
  std::vector<std::pair<ValueId, int>> targeted;
  for (const auto& [text, percent] : spread_->targets) {
    left -= percent;
    if (const ValueId value = column_->find(text); is_found(value)) targeted.emplace_back(value, percent);
  }
  // Multiplying every percent by the number of values without a target keeps their even split whole.
  const int others = std::max(1, static_cast<int>(whole_ - std::ssize(targeted)));
  std::vector<std::int32_t> parts = found_->has_value;
  for (std::int32_t& part : parts) part *= std::max(0, left);
  for (const auto& [value, percent] : targeted) parts[value] = percent * others;
  std::int32_t common = 0;
  for (const std::int32_t part : parts) common = std::gcd(common, part);
  for (std::int32_t& part : parts) part /= std::max(1, common);
  apportioned_ = std::make_shared<std::vector<std::int32_t>>(std::move(parts));
  parts_ = *apportioned_;
  whole_ = std::accumulate(parts_.begin(), parts_.end(), std::int64_t{0});
  largest_part_ = std::ranges::max(parts_);
}

Exact SpreadTally::best_term() const {
  std::optional<std::int64_t> best;
  const std::int64_t ceiling = largest_part_ * replicas_;
  for (ValueId value = 1; value < parts_.size() && best != ceiling; ++value) {
    if (has_share(value)) best = std::max(best, std::optional(parts_[value] * replicas_ - counts_[value] * whole_));
  }
  return unit_ * best.value_or(0);
}

double SpreadTally::reach() const {
  // A deployment's pods, with those that are on their way in or out, are fewer than this.
  constexpr double kMostPods = 2.0 * limits::kReplicas;
  return std::abs(static_cast<double>(unit_)) * static_cast<double>(whole_) * kMostPods;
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
    ++skew_turn_;
  } else if (counts_[value] == fewest_) {
    ++values_at_fewest_;
  } else if (before == fewest_ && --values_at_fewest_ == 0) {
    find_fewest();
  }
}

void SpreadTally::find_fewest() {
  ++skew_turn_;
  fewest_ = INT_MAX;
  for (ValueId value = 1; value < counts_.size(); ++value) {
    if (!is_found(value) || counts_[value] > fewest_) continue;
    if (std::exchange(fewest_, counts_[value]) != fewest_) values_at_fewest_ = 0;
    ++values_at_fewest_;
  }
}

}  // namespace berth
