#pragma once

#include "formats/document/reader.h"
#include "model/node.h"

// The parts of requests that the routes and scenarios have in common.
namespace berth {

/// The keys `deadline`, `force` and `keep_pods`.
[[nodiscard]] DrainOptions read_drain_options(Reader& in, const Value& map);
/// An empty or null value removes the label.
[[nodiscard]] Labels read_label_changes(Reader& in, const Value& map);

}  // namespace berth
