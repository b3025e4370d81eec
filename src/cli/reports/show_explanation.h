#pragma once

#include <set>
#include <string>

#include "formats/json.h"

namespace berth::cli {

/// Prints explanations, and then one legend for all their tables.
class ExplanationPrinter {
 public:
  /// The sentences, and under them the winner and the runners-up with the terms of their scores. A term that is 0 for
  /// all of them is left out.
  void show(const Json& explanation);
  [[nodiscard]] bool has_legend() const { return !titles_.empty(); }
  /// Says what each column that has been shown means.
  void show_legend() const;

 private:
  std::set<std::string> titles_;
};

/// Each value of each spread: its pods against its share.
void show_balances(const Json& balances, const std::string& deployment);

}  // namespace berth::cli
