#pragma once

#include "formats/document/reader.h"
#include "model/spec.h"

// Parsers of the names in a spec that commands and routes also take. Each returns the text, or says what is wrong.
namespace berth {

/// A reference to a container image, such as `nginx:1.27`.
[[nodiscard]] Result<std::string> parse_image(std::string_view text);
/// Lower-case letters, digits and inner hyphens, 63 at most.
[[nodiscard]] Result<std::string> parse_dns_name(std::string_view text);
/// Letters, digits, underscores and hyphens, not starting with a digit or a hyphen.
[[nodiscard]] Result<std::string> parse_variable_name(std::string_view text);

/// A variable's name, or a path such as `db/password`, which only templates can read.
[[nodiscard]] Result<std::string> parse_secret_name(std::string_view text);

/// An image's name, parts of which may be references such as `${meta.tag}`.
[[nodiscard]] Result<std::string> parse_image_with_references(std::string_view text);
[[nodiscard]] Result<std::string> parse_absolute_path(std::string_view text);
/// A path that stays within the directory that it is relative to.
[[nodiscard]] Result<std::string> parse_directory(std::string_view text);
/// The name of a host volume, or of something of an engine's.
[[nodiscard]] Result<std::string> parse_plain_name(std::string_view text);
[[nodiscard]] bool is_header(std::string_view name, std::string_view value);

}  // namespace berth
