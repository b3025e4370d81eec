#pragma once

#include <span>

#include "formats/json.h"
#include "model/explanation.h"

namespace berth {

/// The nodes without the label have the value null.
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
