#pragma once

#include <string_view>

#include "formats/hcl/syntax.h"

namespace berth::hcl {

/// A position in the source, shared by the parsers of bodies, expressions and templates. It owns neither the source nor
/// the allowance. Whatever meets bad syntax throws Fault.
class Cursor {
 public:
  /// Enters one level of nesting for its lifetime, and throws Fault past the limit of depth. `lines_matter` says
  /// whether a newline ends an expression at that level.
  class Nested {
   public:
    Nested(Cursor& cursor, bool lines_matter);
    ~Nested();
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Cursor& cursor_;
    bool lines_mattered_;
  };

  Cursor(std::string_view source, Allowance& allowance) : source_(source), allowance_(allowance) {}

  [[nodiscard]] std::uint32_t offset() const { return static_cast<std::uint32_t>(offset_); }
  [[nodiscard]] std::string_view rest() const { return source_.substr(offset_); }
  [[nodiscard]] bool lines_matter() const { return lines_matter_; }
  void advance(std::size_t bytes) { offset_ += bytes; }

  /// Skips spaces and comments, and line ends unless they matter. Returns the next byte, or 0 at the end.
  char peek() { return skip(!lines_matter_); }
  char skip(bool lines_too);
  bool take(std::string_view symbol);
  void expect(std::string_view symbol);
  /// The identifier that comes next, without taking it; or nothing.
  [[nodiscard]] std::string_view word();
  bool take_word(std::string_view keyword);
  std::string identifier();
  [[noreturn]] void expected(std::string_view what);

  void charge(std::size_t steps) { allowance_.take_steps(steps, offset_); }
  /// A new expression at the current offset, charged to the allowance.
  [[nodiscard]] Expression node(Expression::Kind kind, std::string text = "");

 private:
  std::string_view source_;
  Allowance& allowance_;
  std::size_t offset_ = 0;
  std::size_t depth_ = 0;
  bool lines_matter_ = true;
};

[[nodiscard]] Expression read_expression(Cursor& in);
/// Reads the names and the collection that follow the keyword `for`.
[[nodiscard]] Expression read_for_head(Cursor& in, Expression::Kind kind);
/// The cursor must be at the opening quote, or for a heredoc at `<<`.
[[nodiscard]] Expression read_quoted(Cursor& in);
[[nodiscard]] Expression read_heredoc(Cursor& in);

}  // namespace berth::hcl
