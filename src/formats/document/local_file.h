#pragma once

#include <filesystem>
#include <string>

#include "formats/document/document.h"
#include "model/result.h"

namespace berth {

/// The directory that the document's own file is in, to which the files that it names are relative.
[[nodiscard]] std::filesystem::path directory_of(const Document& document);

/// A file of the client's that a document names. It must be UTF-8 text of at most 1 MiB; `advice` ends the message if
/// it is not.
[[nodiscard]] Result<std::string> read_local_text(const std::filesystem::path& path, std::string_view advice = {});

}  // namespace berth
