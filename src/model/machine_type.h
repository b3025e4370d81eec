#pragma once

#include "model/node.h"

namespace berth {

/// A kind of machine that can be bought or rented.
struct MachineType {
  Machine machine;
  /// Above 0, in any one currency and period.
  double price = 0;
};

constexpr std::size_t kMostMachineTypes = 1000;

}  // namespace berth
