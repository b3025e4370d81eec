#include "formats/document/source.h"

#include <re2/re2.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "formats/document/parsers.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Spare capacity after the text, which saves the JSON parser from making a padded copy.
constexpr std::size_t kParserPadding = 64;

std::size_t limit_for(Format format) {
  return format == Format::YAML || format == Format::HCL ? limits::kYamlBytes : limits::kJsonOrCsvBytes;
}

tl::unexpected<Error> too_large(const std::string& name, Format format) {
  return invalid(
      "{}: larger than the limit of {}", name,
      limit_for(format) == limits::kYamlBytes ? "16 MiB for YAML and HCL; JSON and CSV may be 256 MiB" : "256 MiB");
}

Format format_of(const std::string& path) {
  const std::string ending = lower(std::filesystem::path(path).extension().string());
  if (ending == ".json") return Format::JSON;
  if (ending == ".yaml" || ending == ".yml") return Format::YAML;
  if (ending == ".nomad" || ending == ".hcl" || ending == ".job") return Format::HCL;
  return ending == ".csv" || ending == ".tsv" ? Format::CSV : Format::Detect;
}

}  // namespace

Result<Source> Source::read(const std::string& path) {
  Source source{path == "-" ? "standard input" : printable(path), "", format_of(path)};
  const auto close = [](std::FILE* file) { std::ignore = file == stdin || std::fclose(file) == 0; };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  if (!file) return invalid("{}: cannot be read: {}", source.name, std::strerror(errno));

  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(path, unknown); !unknown) {
    if (size > limit_for(source.format)) return too_large(source.name, source.format);
    source.text.reserve(size + kParserPadding);
  }
  std::array<char, 1 << 16> chunk{};
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    source.text.append(chunk.data(), size);
    if (source.text.size() > limit_for(source.format)) return too_large(source.name, source.format);
  }
  if (std::ferror(file.get()) != 0) return invalid("{}: cannot be read: {}", source.name, std::strerror(errno));
  return source;
}

Format Source::resolved_format() const {
  if (format != Format::Detect && format != Format::HCL) return format;
  std::string_view body = text;
  if (body.starts_with(kByteOrderMark)) body.remove_prefix(kByteOrderMark.size());
  body = trim(body);
  if (format == Format::HCL) return body.starts_with('{') ? Format::JSON : format;
  if (body.starts_with('{') || body.starts_with('[')) {
    return body.size() > limits::kYamlBytes || is_json(body) ? Format::JSON : Format::YAML;
  }
  static const RE2 kJob(
      R"(^(?:\s|(?:#|//).*|(?s:/\*.*?\*/))*?(?m:^)\s*(?:(?:job|variable)\s*"?[^\n:{]*|variables\s*|locals\s*)\{)");
  const re2::StringPiece start(body.data(), std::min(body.size(), limits::kMebibyte));
  if (RE2::PartialMatch(start, kJob)) return Format::HCL;
  // A line with a CSV separator, perhaps below a title. YAML would have a colon or a comment before that line ends.
  static const RE2 kTable(R"(^[^:#,;\t]*[,;\t][^:#\r\n]*(?:[\r\n]|$))");
  return RE2::PartialMatch(start, kTable) ? Format::CSV : Format::YAML;
}

Result<Document> check_text(Source source) {
  if (source.text.size() > limit_for(source.format)) return too_large(source.name, source.format);
  if (!is_utf8(source.text) || source.text.find('\0') != std::string::npos) {
    return invalid("{}: not UTF-8 text; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")", source.name);
  }
  if (source.text.starts_with(kByteOrderMark)) source.text.erase(0, kByteOrderMark.size());
  return Document(std::move(source.name), std::move(source.text), source.lines_before);
}

Result<Document> parse(Source source) {
  bool past_limit = false;
  return parse_noting_limit(std::move(source), past_limit);
}

Result<Document> parse_noting_limit(Source source, bool& past_limit) {
  const Format format = source.format = source.resolved_format();
  if (format == Format::HCL)
    return invalid("{}: is HCL, in which only Nomad jobs are read; write this in YAML or JSON", source.name);
  auto document = check_text(std::move(source));
  if (!document) return document;
  if (trim(document->source()).empty()) return invalid("{}: is empty", document->name());

  try {
    (format == Format::JSON ? parse_json : format == Format::CSV ? parse_csv : parse_yaml)(*document);
  } catch (const DocumentBuilder::Refused& refused) {
    past_limit = refused.past_limit;
    return invalid("{}: {}", refused.position.empty() ? document->position(refused.offset) : refused.position,
                   refused.cause);
  } catch (const std::bad_alloc&) {
    past_limit = true;
    return invalid("{}: there is not enough memory to read this file", document->name());
  }
  return document;
}

}  // namespace berth
