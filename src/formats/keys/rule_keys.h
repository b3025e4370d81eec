#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

/// The rows for the members of Rules: the keys of a deployment that say where its pods go.
[[nodiscard]] KeyTable<Spec>::Rows rule_keys();
/// Reports patterns and version ranges that together pass their limit. All the rules must have been read.
void check_cost_of_rules(Reader& in, const Value& deployment, Spec& spec);

}  // namespace berth::keys
