#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/result.h"
#include "os/directories.h"

namespace berth::agent {

/// Addresses, by name.
using Hosts = std::map<std::string, std::string>;

/// The text of a hosts file, with `hosts` in place of the services that it had. Those are known by their addresses,
/// each of which has a name in `.berth`. A name that the rest of the file has stays as it is there. Lines keep their
/// places, so adding a service only appends.
[[nodiscard]] std::string with_services(std::string_view text, const Hosts& hosts);

/// Writes the file in place, since a pod has it mounted, and only if its text would change.
[[nodiscard]] Result<> rewrite_hosts_file(const fs::path& file, const std::string& text);

}  // namespace berth::agent
