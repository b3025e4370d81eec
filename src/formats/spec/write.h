#pragma once

#include "formats/json.h"
#include "formats/output/write_yaml.h"
#include "model/config.h"
#include "model/explanation.h"
#include "model/node.h"
#include "model/spec.h"

// Values in the forms that users write, which the readers give back unchanged. Defaults are left out.
namespace berth {

[[nodiscard]] Json write_spec(const Spec& spec);
[[nodiscard]] Json write_node(const NodeSpec& node);
[[nodiscard]] Json write_resources(const Resources& resources);
/// Unlike the others, it writes defaults too.
[[nodiscard]] Json write_config(const Config& config);
[[nodiscard]] Json write_explanation(const Explanation& explanation);

}  // namespace berth
