#pragma once

#include <map>

#include "sim/sizing/market.h"

namespace berth {

/// Looks for the cheapest mix that passes the test. Its work is bounded by counts and not by time, so the same question
/// gets the same answer.
class MixSearch {
 public:
  MixSearch(const Market& market, const SurvivalTest& test);

  /// Each of `starts` is a guess at the proportions, and need not be enough. The result has passed the rehearsal. Fails
  /// if adding machines to the first does not help.
  [[nodiscard]] Result<Mix> run(const std::vector<Mix>& starts);

 private:
  [[nodiscard]] bool has_enough_in_total(const Mix& mix) const;
  /// Whether the mix seems to pass. For a small one that is certain. False once the work allowed is spent.
  [[nodiscard]] bool seems_enough(const Mix& mix);
  /// Adds machines for what is left without a place, until nothing is.
  [[nodiscard]] Result<Mix> grown(Mix mix, bool rehearses);
  /// Takes the least multiple of `start` that seems enough, if that costs less than `best`.
  void try_multiples(Mix& best, const Mix& start);
  void improve(Mix& best);
  /// `from` are offers of one type. Each gives up `count` machines, for none or for cheaper ones in its zone.
  bool try_exchanges(Mix& best, const std::vector<std::size_t>& from, int count);
  void try_all_cheaper(Mix& best);
  void list_cheaper(Mix& mix, std::size_t offer, double money, std::vector<Mix>& found);
  [[nodiscard]] std::int64_t work_of(const Mix& mix) const;

  const Market& market_;
  const SurvivalTest& test_;
  Totals demand_;
  Totals demand_after_loss_;
  std::map<Mix, bool> known_;
  std::int64_t work_left_;
  std::int64_t listing_left_ = 0;
};

}  // namespace berth
