#pragma once

#include "formats/document/reader.h"
#include "model/node.h"

namespace berth {

/// Reads a node as `berth nodes --json` lists it. What its pods have reserved counts as used. Returns false for a
/// master that takes no pods.
[[nodiscard]] bool read_listed_node(Reader& in, const Value& listed, NodeSpec& node);

}  // namespace berth
