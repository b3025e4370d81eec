#pragma once

#include <cstdint>
#include <vector>

#include "model/spec.h"
#include "placement/label_index.h"
#include "placement/node_set.h"

namespace berth {

/// A rule score times a common denominator. It is an integer, so that rounding cannot break a tie between equal scores.
using Exact = __int128_t;

/// One spread of one deployment: each value's share, and how many pods it holds.
class SpreadTally {
 public:
  SpreadTally(const Spread& spread, const LabelColumn& column, const NodeSet& eligible);

  [[nodiscard]] const Spread& spread() const { return *spread_; }
  [[nodiscard]] const LabelColumn& column() const { return *column_; }
  /// Whether an eligible node has the value. 0 is none.
  [[nodiscard]] bool is_found(ValueId value) const { return found_->has_value[value] != 0; }
  [[nodiscard]] int count(ValueId value) const { return counts_[value]; }
  [[nodiscard]] bool has_share(ValueId value) const { return parts_[value] > 0; }
  /// From 0 to 1.
  [[nodiscard]] double share(ValueId value) const;

  /// A scale that is a multiple of this makes every term a whole number.
  [[nodiscard]] std::int64_t denominator() const { return largest_part_; }
  void set_scale(Exact scale, int replicas);
  /// What the spread adds to the rule score of a node with this value, times `scale * replicas`.
  [[nodiscard]] Exact term(ValueId value) const {
    return unit_ * (parts_[value] * replicas_ - counts_[value] * whole_);
  }

  /// The highest of any value with a share, or 0 where none has one.
  [[nodiscard]] Exact best_term() const;
  /// An upper bound on the absolute value of any term.
  [[nodiscard]] double reach() const;

  /// Whether `max_skew` lets the value take another pod.
  [[nodiscard]] bool allows(ValueId value) const {
    return spread_->max_skew == 0 || (value != 0 && skew_with_one_more(value) <= spread_->max_skew);
  }
  /// Under `max_skew`, how far one more pod would put the value above the one with the fewest.
  [[nodiscard]] int skew_with_one_more(ValueId value) const { return counts_[value] + 1 - fewest_; }
  /// Under `max_skew`, a counter that rises whenever the lowest count of any value changes.
  [[nodiscard]] std::uint64_t skew_turn() const { return skew_turn_; }

  void add(ValueId value, int pods);

 private:
  void apportion();
  void find_fewest();

  const Spread* spread_;
  const LabelColumn* column_;
  std::shared_ptr<const LabelColumn::Found> found_;
  /// A value's share is `parts_[value] / whole_`. They are those of `found_` or, with targets, of `apportioned_`.
  std::span<const std::int32_t> parts_;
  std::shared_ptr<const std::vector<std::int32_t>> apportioned_;
  std::int64_t whole_ = 0;
  std::int64_t largest_part_ = 0;
  std::vector<int> counts_;
  Exact unit_ = 0;
  std::int64_t replicas_ = 1;
  int fewest_ = 0;
  std::size_t values_at_fewest_ = 0;
  std::uint64_t skew_turn_ = 0;
};

}  // namespace berth
