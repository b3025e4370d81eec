#pragma once

#include "store/etcd/election.h"
#include "store/store.h"

namespace berth::etcd {

/// The store of one term. Once the term has ended it takes no commit, and the next must load afresh.
/// Refuses data that a later release wrote.
[[nodiscard]] Result<std::unique_ptr<Store>> open_store(const Settings& settings, std::shared_ptr<Term> term);

}  // namespace berth::etcd
