#pragma once

#include "store/etcd/election.h"
#include "store/store.h"

namespace berth::etcd {

/// The encoded credentials of the cluster; empty if etcd holds no cluster. It needs no term. Refuses data that a later
/// release wrote.
[[nodiscard]] Result<std::string> read_credentials(Gateway& gateway);

/// Opens the store for one term. Once the term has ended it refuses every commit, and the next term must load afresh.
/// Refuses data that a later release wrote.
[[nodiscard]] Result<std::unique_ptr<Store>> open_store(const Settings& settings, std::shared_ptr<Term> term);

}  // namespace berth::etcd
