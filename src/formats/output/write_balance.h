#pragma once

#include <span>

#include "formats/json.h"
#include "model/explanation.h"

namespace berth {

/// How the pods lie over the values of each spread's label. The entry for nodes that lack the label has a null value.
[[nodiscard]] inline Json write_balances(std::span<const SpreadBalance> balances) {
  Json out = Json::array();
  for (const SpreadBalance& balance : balances) {
    Json values = Json::array();
    for (const auto& [value, pods, share] : balance.values) {
      values.push_back({{"value", value.empty() ? Json() : Json(value)}, {"pods", pods}, {"share", tidy(share)}});
    }
    out.push_back({{"attribute", balance.attribute}, {"values", std::move(values)}});
  }
  return out;
}

}  // namespace berth
