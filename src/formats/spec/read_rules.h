#pragma once

#include "formats/document/reader.h"
#include "model/spec.h"

namespace berth {

/// Reads the keys of a deployment that say where its pods go.
void read_rules(Reader& in, const Value& deployment, Rules& rules);

}  // namespace berth
