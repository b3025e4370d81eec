// Quoted text and heredocs, with their `${...}` and `%{...}`.

#include <algorithm>
#include <charconv>

#include "formats/hcl/cursor.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

constexpr std::string_view kBlank = " \t\r\n";

/// Literal text, an interpolation or a directive. Text is cut at each newline, since `~` and `<<-` work line by line.
struct Piece {
  enum class Role { Text, Value, If, Else, EndIf, For, EndFor };
  Role role;
  Expression expression;
};

class TemplateReader {
 public:
  explicit TemplateReader(Cursor& in) : in_(in), start_(in.offset()) {}

  void read_to_quote() {
    while (!in_.rest().starts_with('"')) {
      if (in_.rest().empty() || in_.rest().front() == '\n')
        fault(start_, "this quote is not closed on its line; text of several lines goes between <<EOT and EOT");
      if (in_.rest().front() == '\\') {
        read_escape();
      } else {
        read_some("\"\\\n$%");
      }
    }
    in_.advance(1);
  }

  void read_to_line(const std::string& marker) {
    for (std::string_view line = next_line(); trim(line) != marker; line = next_line()) {
      while (!in_.rest().starts_with('\n')) {
        if (in_.rest().empty())
          fault(start_, "this heredoc is never closed; end it with {} on a line of its own", marker);
        read_some("\r\n$%");
      }
      append("\n");
      in_.advance(1);
      in_text_ = strip_next_ = false;
    }
    in_.advance(next_line().size());
  }

  void remove_indent() {
    std::vector<std::string*> starts;
    std::size_t least = std::string::npos;
    bool at_start = true;
    for (Piece& piece : pieces_) {
      std::string& text = piece.expression.text;
      const bool is_text = piece.role == Piece::Role::Text;
      const std::size_t indent = is_text ? std::min(text.find_first_not_of(kBlank), text.size()) : 0;
      const bool ends_line = is_text && text.ends_with('\n');
      if (std::exchange(at_start, ends_line) && (!ends_line || indent < text.size())) {
        least = std::min(least, indent);
        starts.push_back(&text);
      }
    }
    for (std::string* text : starts) text->erase(0, least);
  }

  Expression finish() {
    // A lone `${...}` keeps the type of its value.
    if (pieces_.size() == 1 && pieces_[0].role == Piece::Role::Value) return std::move(pieces_[0].expression);
    Expression whole = fold();
    if (next_ < pieces_.size()) fault(pieces_[next_].expression.offset, "this closes no %{{if}} or %{{for}}");
    return whole;
  }

 private:
  [[nodiscard]] std::string_view next_line() const { return in_.rest().substr(0, in_.rest().find('\n')); }

  void append(std::string_view text) {
    if (!std::exchange(in_text_, true)) pieces_.push_back({Piece::Role::Text, in_.node(Expression::Kind::Text)});
    if (strip_next_) text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
    strip_next_ = strip_next_ && text.empty();
    pieces_.back().expression.text += text;
  }

  void read_some(std::string_view special) {
    const std::string_view rest = in_.rest();
    if (rest.starts_with("${") || rest.starts_with("%{")) return read_braces();
    // A file that was saved on Windows gives the same text as any other.
    const bool dropped = rest.starts_with("$${") || rest.starts_with("%%{") || rest.starts_with("\r\n");
    if (dropped) in_.advance(1);
    if (dropped && rest.front() == '\r') return;
    const std::string_view text = in_.rest().substr(0, in_.rest().find_first_of(special, 1));
    append(text);
    in_.advance(text.size());
  }

  void read_escape() {
    constexpr std::string_view kLetters = "nrt\"\\";
    constexpr std::string_view kMeanings = "\n\r\t\"\\";
    const std::string_view rest = in_.rest();
    if (const std::size_t at = rest.size() > 1 ? kLetters.find(rest[1]) : std::string_view::npos;
        at < kLetters.size()) {
      append(kMeanings.substr(at, 1));
      return in_.advance(2);
    }
    const std::size_t length = rest.starts_with("\\U") ? 10 : 6;
    std::uint32_t point = 0;
    const bool numbered = rest.size() >= length && (rest[1] == 'u' || rest[1] == 'U') &&
                          std::from_chars(rest.data() + 2, rest.data() + length, point, 16).ptr == rest.data() + length;
    if (!numbered || point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
      fault(in_.offset(), R"(not an escape that HCL knows; for a backslash write \\)");
    append(to_utf8(point));
    in_.advance(length);
  }

  void read_braces() {
    const bool directive = in_.rest().front() == '%';
    in_.advance(2);
    if (in_.rest().starts_with('~')) {
      in_.advance(1);
      if (!pieces_.empty() && pieces_.back().role == Piece::Role::Text) {
        std::string& before = pieces_.back().expression.text;
        before.erase(before.find_last_not_of(kBlank) + 1);
      }
    }
    const Cursor::Nested inside(in_, false);
    pieces_.push_back(directive ? read_directive() : Piece{Piece::Role::Value, read_expression(in_)});
    in_text_ = false;
    strip_next_ = in_.take("~");
    if (!in_.take("}")) in_.expected("\"}\" (for a ${...} of the shell's, write $${...})");
  }

  Piece read_directive() {
    if (in_.take_word("if")) return {Piece::Role::If, read_expression(in_)};
    if (in_.take_word("for")) return {Piece::Role::For, read_for_head(in_, Expression::Kind::ForText)};
    if (in_.take_word("else")) return {Piece::Role::Else, in_.node(Expression::Kind::Text)};
    if (in_.take_word("endif")) return {Piece::Role::EndIf, in_.node(Expression::Kind::Text)};
    if (in_.take_word("endfor")) return {Piece::Role::EndFor, in_.node(Expression::Kind::Text)};
    in_.expected("if, else, endif, for or endfor (for a %{ of your own, write %%{)");
  }

  bool take(Piece::Role role) {
    const bool found = next_ < pieces_.size() && pieces_[next_].role == role;
    if (found) ++next_;
    return found;
  }

  Expression fold_directive(Piece& piece) {
    const Cursor::Nested inside(in_, false);
    const std::uint32_t offset = piece.expression.offset;
    if (piece.role == Piece::Role::For) {
      piece.expression.parts.push_back(fold());
      if (!take(Piece::Role::EndFor)) fault(offset, "this %{{for}} has no %{{endfor}}");
      return std::move(piece.expression);
    }
    Expression choice{Expression::Kind::Conditional, offset};
    choice.parts.push_back(std::move(piece.expression));
    choice.parts.push_back(fold());
    choice.parts.push_back(take(Piece::Role::Else) ? fold() : Expression());
    if (!take(Piece::Role::EndIf)) fault(offset, "this %{{if}} has no %{{endif}}");
    return choice;
  }

  /// Joins the next pieces into one expression, stopping at the end or at `else`, `endif` or `endfor`.
  Expression fold() {
    Expression joined{Expression::Kind::Template, start_};
    std::vector<Expression>& parts = joined.parts;
    for (;;) {
      if (take(Piece::Role::If) || take(Piece::Role::For)) {
        parts.push_back(fold_directive(pieces_[next_ - 1]));
      } else if (take(Piece::Role::Text) || take(Piece::Role::Value)) {
        Expression& part = pieces_[next_ - 1].expression;
        const bool runs_on = !parts.empty() && parts.back().kind == part.kind && part.kind == Expression::Kind::Text;
        if (runs_on) parts.back().text += part.text;
        if (!runs_on) parts.push_back(std::move(part));
      } else {
        break;
      }
    }
    if (parts.size() > 1 || (parts.size() == 1 && parts[0].kind != Expression::Kind::Text)) return joined;
    return {Expression::Kind::Text, start_, parts.empty() ? "" : std::move(parts[0].text), {}};
  }

  Cursor& in_;
  std::uint32_t start_;
  std::vector<Piece> pieces_;
  std::size_t next_ = 0;
  bool in_text_ = false;
  bool strip_next_ = false;
};

}  // namespace

Expression read_quoted(Cursor& in) {
  TemplateReader reader(in);
  in.advance(1);
  reader.read_to_quote();
  return reader.finish();
}

Expression read_heredoc(Cursor& in) {
  TemplateReader reader(in);
  const bool indented = in.rest().starts_with("<<-");
  in.advance(indented ? 3 : 2);
  const std::string marker = in.identifier();
  if (in.skip(false) != '\n') in.expected("a new line after the heredoc's marker");
  in.advance(1);
  reader.read_to_line(marker);
  if (indented) reader.remove_indent();
  return reader.finish();
}

}  // namespace berth::hcl
