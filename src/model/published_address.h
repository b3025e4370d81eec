#pragma once

#include <string>
#include <string_view>

#include "model/spec.h"

namespace berth {

/// The address on which a container's port is published, given its node's `publish_address`. Empty is every interface.
[[nodiscard]] inline const std::string& published_address(const Port& port, const std::string& of_node) {
  return port.address.empty() ? of_node : port.address;
}

/// Whether such an address is the only one at which the port can be reached.
[[nodiscard]] inline bool is_one_interface(std::string_view address) {
  return !address.empty() && address != "0.0.0.0" && address != "::";
}

}  // namespace berth
