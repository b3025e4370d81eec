#pragma once

#include "formats/kubernetes/fields.h"

namespace berth::kubernetes {

[[nodiscard]] NodeSpec node_of(Reader& in, const Value& object, Remarks& remarks);
/// The name under which a node keeps a label of Kubernetes. It differs where Berth gives that name a meaning.
[[nodiscard]] std::string kept_label_name(const std::string& label);

}  // namespace berth::kubernetes
