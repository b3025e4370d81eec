#pragma once

#include <cstddef>

#include "control/reconcile/pass.h"

namespace berth {

/// A deployment is given at most this many pods beyond those that its nodes have room for. Its other replicas wait for
/// the same reason, so they are only counted, and get their pods as the first ones are placed.
constexpr std::size_t kMostWaitingPods = 1000;
/// It is given only `kFewWaitingPods` beyond them while the whole cluster has this many pods pending.
constexpr int kManyPendingPods = 200'000;
constexpr std::size_t kFewWaitingPods = 10;

/// How many of the `missing` replicas should be given a pod now.
[[nodiscard]] std::size_t pods_to_create(ReconcilePass& pass, std::size_t missing);

}  // namespace berth
