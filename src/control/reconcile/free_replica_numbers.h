#pragma once

#include <vector>

#include "control/reconcile/roster.h"

namespace berth {

/// Hands out the lowest replica numbers that no holder has.
class FreeReplicaNumbers {
 public:
  explicit FreeReplicaNumbers(const Roster& roster) {
    for (const Pod* pod : roster.holders) taken_.push_back(pod->replica);
  }
  int next() {
    for (; passed_ < taken_.size() && taken_[passed_] <= next_; ++passed_) next_ = taken_[passed_] + 1;
    return next_++;
  }

 private:
  std::vector<int> taken_;
  std::size_t passed_ = 0;
  int next_ = 0;
};

}  // namespace berth
