#pragma once

#include "formats/foreign/section.h"

namespace berth::compose {

/// The members of a key that may be a map, or a list of `NAME=VALUE`. A name with no value has a null.
[[nodiscard]] Datum::Map pairs_in(const Section& section, std::string_view key);

/// The body of one of the `services`, on top of the one that it `extends`, and so on.
[[nodiscard]] Datum with_extends_followed(const Section& services, const std::string& name, hcl::Allowance& allowance);

}  // namespace berth::compose
