#pragma once

#include <string_view>
#include <vector>

#include "templates/context.h"
#include "templates/value.h"

namespace berth::templates {

struct Token {
  /// An action is the tokens from an Open to a Close. A Symbol is one of ( ) | , = and :=.
  enum class Kind { Text, Open, Close, Word, Field, Variable, Dot, Constant, Symbol, End };

  Kind kind = Kind::End;
  std::size_t offset = 0;
  /// A part of the source.
  std::string_view text;
  bool follows_space = false;
  Value constant;
};

/// Drops comments and applies trim markers. The last token is an End. Throws a Fault.
[[nodiscard]] std::vector<Token> tokenize(std::string_view source, const Delimiters& delimiters, Allowance& allowance);

}  // namespace berth::templates
