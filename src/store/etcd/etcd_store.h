#pragma once

#include "store/etcd/election.h"
#include "store/store.h"

namespace berth::etcd {

/// The stored text of the cluster's credentials; empty where etcd holds no cluster. Any server may ask.
[[nodiscard]] Result<std::string> read_credentials(Gateway& gateway);

/// The store of one term. Once the term has ended it takes no commit, and the next must load afresh.
/// Both refuse data that a later release wrote.
[[nodiscard]] Result<std::unique_ptr<Store>> open_store(const Settings& settings, std::shared_ptr<Term> term);

}  // namespace berth::etcd
