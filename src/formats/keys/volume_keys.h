#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The keys of one entry under a deployment's `volumes`.
[[nodiscard]] const KeyTable<Mount>& mount_keys();

/// Reads the entries, and reports a name or a mount point that is used twice. The image must have been read.
void read_volumes(Reader& in, const Value& deployment, const Value& list, Spec& spec);

/// For two volumes of other deployments: whether they are of the same replica.
[[nodiscard]] bool have_one_lender(const Mount& a, const Mount& b);

}  // namespace berth::keys
