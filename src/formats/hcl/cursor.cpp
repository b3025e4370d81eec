#include "formats/hcl/cursor.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "model/text.h"

namespace berth::hcl {

Cursor::Nested::Nested(Cursor& cursor, bool lines_matter)
    : cursor_(cursor), lines_mattered_(std::exchange(cursor.lines_matter_, lines_matter)) {
  if (++cursor.depth_ > limits::kDepth) too_deep(cursor.offset_);
}

Cursor::Nested::~Nested() {
  --cursor_.depth_;
  cursor_.lines_matter_ = lines_mattered_;
}

char Cursor::skip(bool lines_too) {
  while (offset_ < source_.size()) {
    const char c = source_[offset_];
    if (c == ' ' || c == '\t' || c == '\r' || (c == '\n' && lines_too)) {
      ++offset_;
    } else if (c == '#' || (c == '/' && rest().starts_with("//"))) {
      offset_ = std::min(source_.find('\n', offset_), source_.size());
    } else if (c == '/' && rest().starts_with("/*")) {
      const std::size_t end = source_.find("*/", offset_ + 2);
      if (end == std::string_view::npos) fault(offset_, "this comment is never closed");
      offset_ = end + 2;
    } else {
      return c;
    }
  }
  return 0;
}

bool Cursor::take(std::string_view symbol) {
  if (peek() != symbol.front() || !rest().starts_with(symbol)) return false;
  offset_ += symbol.size();
  return true;
}

void Cursor::expect(std::string_view symbol) {
  if (!take(symbol)) expected(quote(symbol));
}

std::string_view Cursor::word() {
  if (const char first = peek(); first == '-' || (first >= '0' && first <= '9')) return {};
  const std::string_view text = rest();
  const auto* end = std::ranges::find_if_not(
      text, [](unsigned char c) { return c < 0x80 && (std::isalnum(c) || c == '_' || c == '-'); });
  if (end == text.end() || static_cast<unsigned char>(*end) < 0x80) return {text.begin(), end};
  static const RE2 kIdentifier(R"([\pL\pM\pN_-]*)");
  re2::StringPiece after(text.data(), text.size());
  RE2::Consume(&after, kIdentifier);
  return text.substr(0, text.size() - after.size());
}

bool Cursor::take_word(std::string_view keyword) {
  if (word() != keyword) return false;
  offset_ += keyword.size();
  return true;
}

std::string Cursor::identifier() {
  const std::string_view name = word();
  if (name.empty()) expected("a name");
  offset_ += name.size();
  return std::string(name);
}

void Cursor::expected(std::string_view what) {
  const char next = peek();
  if (next == 0 || next == '\n') fault(offset_, "expected {} before the end of the {}", what, next ? "line" : "file");
  const std::string_view text = rest().substr(0, rest().find_first_of(" \r\n"));
  const auto hint = [&]() -> std::string_view {
    if (text.starts_with("\xc2\xa0")) return "; this is a no-break space, so type an ordinary one";
    if (next == '\'' || text.starts_with("\xe2\x80")) return "; text goes in straight double quotes";
    return text.starts_with("{{") ? "; fill in the file's template first" : "";
  };
  fault(offset_, "expected {}, not {}{}", what, quote(text), hint());
}

Expression Cursor::node(Expression::Kind kind, std::string text) {
  charge(2);
  return {kind, offset(), std::move(text), {}};
}

}  // namespace berth::hcl
