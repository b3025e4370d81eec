#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

constexpr std::size_t kMostChecks = 16;

/// The row for `healthcheck`, which is read after `ports`.
[[nodiscard]] Key<Spec> healthcheck_key();

/// Whether a health check of the deployment is of a kind that needs a port, and the pod has none.
[[nodiscard]] bool lacks_port_to_check(const PodTemplate& pod);

[[nodiscard]] Result<std::string> parse_url_path(std::string_view text);

}  // namespace berth::keys
