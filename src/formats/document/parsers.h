#pragma once

#include <string_view>

#include "formats/document/document.h"

// Each fills the document from its source, and throws DocumentBuilder::Refused. Call them through `parse` in
// `source.h`, which checks the text first and returns an error.
namespace berth {

void parse_json(Document& document);
void parse_yaml(Document& document);
/// Gives a list of rows, each a list of cells. Empty rows are left out.
void parse_csv(Document& document);

[[nodiscard]] bool is_json(std::string_view text);
[[nodiscard]] bool is_utf8(std::string_view text);

}  // namespace berth
