#pragma once

#include <string>

#include "formats/document/document.h"
#include "model/result.h"

namespace berth {

enum class Format {
  /// JSON where it is valid JSON, HCL or CSV where it starts like a job or a table, else YAML.
  Detect,
  JSON,
  YAML,
  CSV,
  /// A Nomad job, which only SpecReader takes.
  HCL,
};

/// Text that a user wrote, and what to call it in a message.
struct Source {
  std::string name;
  std::string text;
  Format format = Format::Detect;
  /// For a part of a file: the lines that were left out above it.
  std::size_t lines_before = 0;

  /// `-` is standard input. The ending of the name gives the format.
  [[nodiscard]] static Result<Source> read(const std::string& path);
  /// The format to parse it in, judged from the text where `format` is Detect, or is HCL and the text is JSON.
  [[nodiscard]] Format resolved_format() const;
};

/// A document with no values yet, if the text is UTF-8 and within its limit.
[[nodiscard]] Result<Document> check_text(Source source);
/// Fails on HCL, on an empty file, on bad syntax and past a limit, with a message that starts with the name.
[[nodiscard]] Result<Document> parse(Source source);
/// The same, and on failing sets whether the text's contents passed a limit.
[[nodiscard]] Result<Document> parse_noting_limit(Source source, bool& past_limit);

}  // namespace berth
