#pragma once

#include <fmt/core.h>

#include "formats/hcl/datum.h"

// An outside format is read by rewriting it as deployments in Berth's own form, at the offsets of the file itself. The
// validation that all formats share then names that file's lines.
namespace berth {

using hcl::Datum;

/// The value as text, at an offset in the file so that a message about it names that line.
template <class T>
[[nodiscard]] Datum text_at(std::uint32_t offset, const T& value) {
  return Datum(fmt::format("{}", value)).at(offset);
}

/// Adds the value to a document. `offset` stands for that of any part that has none.
void build(DocumentBuilder& builder, const Datum& value, std::size_t offset);

/// In lower case, with hyphens for what DNS does not take, and cut to length. Empty if nothing is left.
[[nodiscard]] std::string made_dns_safe(const std::string& name);

}  // namespace berth
