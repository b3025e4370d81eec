#pragma once

#include "formats/keys/key_table.h"
#include "model/spec.h"

namespace berth::keys {

[[nodiscard]] const KeyTable<File>& file_keys();
[[nodiscard]] const KeyTable<Artifact>& artifact_keys();

/// These read a deployment's `files` and `artifacts`, after its `image` and `volumes`.
void read_files(Reader& in, const Value& deployment, const Value& list, Spec& spec);
void read_artifacts(Reader& in, const Value& deployment, const Value& list, Spec& spec);

/// Whether Berth can fetch from such a source, or verify such a checksum.
[[nodiscard]] Result<std::string> parse_artifact_source(std::string_view text);
[[nodiscard]] Result<std::string> parse_checksum(std::string_view text);

}  // namespace berth::keys
