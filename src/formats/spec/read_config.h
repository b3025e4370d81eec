#pragma once

#include "formats/document/reader.h"
#include "formats/document/source.h"
#include "model/config.h"

namespace berth {

/// The values that a map sets, by full key, each checked by itself. Keys may be nested, dotted or both.
[[nodiscard]] Settings read_settings(Reader& in, const Value& map);

/// The values that a configuration file sets.
[[nodiscard]] Result<Settings> read_config_file(const std::string& path);

}  // namespace berth
