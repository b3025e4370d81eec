#pragma once

#include <span>

#include "formats/json.h"
#include "model/explanation.h"

namespace berth {

/// How the pods lie over the values of each spread's label. The entry for nodes that lack the label has a null value.
[[nodiscard]] inline Json write_balances(std::span<const SpreadBalance> balances) {
  const auto write_values = [](const std::vector<SpreadBalance::Value>& values) {
    Json list = Json::array();
    for (const auto& [value, pods, share, wanted] : values) {
      list.push_back({{"value", value.empty() ? Json() : Json(value)},
                      {"pods", pods},
                      {"share", tidy(share)},
                      {"wanted", tidy(wanted)}});
    }
    return list;
  };
  Json out = Json::array();
  for (const SpreadBalance& balance : balances) {
    out.push_back({{"attribute", balance.attribute},
                   {"values", write_values(balance.values)},
                   {"absent", write_values(balance.absent)},
                   {"note", balance.note}});
  }
  return out;
}

}  // namespace berth
