// Declared in `plan.h`.

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "placement/plan.h"

namespace berth {
namespace {

/// Placing shares out the targets of the values that have no eligible node. This puts back what the user asked for.
void add_unmet_targets(const SpreadTally& tally, SpreadBalance& balance) {
  std::vector<std::string> unmet;
  int unmet_percent = 0;
  int met_percent = 0;
  int left_percent = 100;
  for (const auto& [text, percent] : tally.spread().targets) {
    left_percent -= percent;
    if (tally.is_found(tally.column().find(text))) {
      met_percent += percent;
    } else if (percent > 0) {
      unmet.push_back(text);
      unmet_percent += percent;
    }
  }
  if (unmet.empty()) return;
  const auto takes_the_rest = [&](const SpreadBalance::Value& value) {
    return value.share > 0 && !tally.spread().targets.contains(value.value);
  };
  if (std::ranges::any_of(balance.values, takes_the_rest)) met_percent += left_percent;
  const double whole = met_percent + unmet_percent;
  for (SpreadBalance::Value& value : balance.values) value.wanted = value.share * met_percent / whole;
  for (std::string& text : unmet) {
    const double wanted = tally.spread().targets.at(text) / whole;
    const auto listed = std::ranges::find(balance.values, text, &SpreadBalance::Value::value);
    if (listed != balance.values.end()) {
      listed->wanted = wanted;
    } else {
      balance.absent.push_back({text, 0, 0, wanted});
    }
    text = quote(text);
  }
  balance.note =
      fmt::format("No node with {} = {} can take its pods{}.", printable(balance.attribute), join(unmet, " or "),
                  met_percent > 0 ? fmt::format(", so the others share that {}", percent(unmet_percent / whole)) : "");
}

}  // namespace

std::vector<SpreadBalance> spread_balance(const Ranking& ranking) {
  std::vector<SpreadBalance> balances;
  for (const SpreadTally& tally : ranking.spreads()) {
    SpreadBalance& balance = balances.emplace_back(SpreadBalance{tally.spread().attribute, {}});
    for (ValueId value = 0; value < tally.column().size(); ++value) {
      if (tally.count(value) == 0 && !tally.is_found(value)) continue;
      balance.values.push_back(
          {tally.column().text(value), tally.count(value), tally.share(value), tally.share(value)});
    }
    std::ranges::sort(balance.values, {}, &SpreadBalance::Value::value);
    add_unmet_targets(tally, balance);
  }
  return balances;
}

}  // namespace berth
