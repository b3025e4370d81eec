#pragma once

#include <string_view>

#include "agent/artifacts/tree_writer.h"

namespace berth::agent {

/// Whether the name ends like an archive or a compressed file.
[[nodiscard]] bool is_packed(std::string_view file_name);
/// Unpacks a file whose name `is_packed`. Devices, FIFOs and sockets are left out.
[[nodiscard]] Result<> unpack_archive(const Descriptor& file, std::string_view file_name, TreeWriter& writer);

}  // namespace berth::agent
