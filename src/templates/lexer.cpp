#include "templates/lexer.h"

#include <algorithm>

#include "model/text.h"
#include "templates/letters.h"

namespace berth::templates {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::size_t kLongestDelimiter = 64;

bool is_blank(char c) { return kBlanks.find(c) != std::string_view::npos; }
bool is_name_letter(char c) { return is_word_letter(c) || (c & 0x80) != 0; }

/// Takes what follows a backslash. An escape such as \xff gives one byte, and not a letter.
std::string take_escape(std::string_view& rest, char quote_mark) {
  constexpr std::string_view kNamed = "abfnrtv\\";
  const char kind = rest.empty() ? '\0' : rest.front();
  if (!rest.empty() && !is_digit(kind)) rest.remove_prefix(1);
  if (kind == quote_mark) return {kind};
  if (const auto at = kNamed.find(kind); at != std::string_view::npos) return {"\a\b\f\n\r\t\v\\"[at]};
  if (kind == 'x' || is_digit(kind)) {
    const auto byte = kind == 'x' ? take_digits(rest, 2, 16) : take_digits(rest, 3, 8);
    if (byte && *byte < 256) return {static_cast<char>(*byte)};
  } else if (kind == 'u' || kind == 'U') {
    const auto code = take_digits(rest, kind == 'u' ? 4 : 8, 16);
    if (code && is_code_point(*code)) return encode_letter(*code);
  }
  fault("the string has an escape that is not valid");
}

Value take_quoted(std::string_view& rest) {
  const char mark = rest.front();
  rest.remove_prefix(1);
  std::string text;
  while (!rest.starts_with(mark)) {
    if (rest.empty() || (rest.front() == '\n' && mark != '`')) fault("the string has no closing {}", mark);
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next == '\\' && mark != '`')
      text += take_escape(rest, mark);
    else if (next != '\r' || mark != '`')
      text += next;
  }
  rest.remove_prefix(1);
  if (mark != '\'') return Value(std::move(text));
  if (text.empty() || first_letter(text).size != text.size())
    fault("single quotes hold one character; use double quotes for a string");
  return Value(text.size() == 1 ? std::int64_t{text[0] & 0xFF} : std::int64_t{first_letter(text).code});
}

Value take_number(std::string_view& rest) {
  std::string digits(1, rest.front());
  bool hex = false;
  for (rest.remove_prefix(1); !rest.empty(); rest.remove_prefix(1)) {
    const char next = rest.front();
    const bool in_exponent = (digits.back() | 0x20) == (hex ? 'p' : 'e') && (next == '+' || next == '-');
    if (!is_word_letter(next) && next != '.' && !in_exponent) break;
    hex = hex || (next | 0x20) == 'x';
    if (next != '_') digits += next;
  }
  if (digits.find_first_of(hex ? ".pP" : ".eE") == std::string::npos) {
    if (const auto integer = read_integer(digits, 0)) return Value(*integer);
  } else if (const auto real = read_float(digits)) {
    return Value(*real);
  }
  fault("a number is malformed, or does not fit in 64 bits");
}

class Lexer {
 public:
  Lexer(std::string_view source, const Delimiters& delimiters, Allowance& allowance)
      : source_(source), rest_(source), allowance_(allowance) {
    if (!delimiters.left.empty()) left_ = delimiters.left;
    if (!delimiters.right.empty()) right_ = delimiters.right;
  }

  std::vector<Token> run() {
    try {
      if (std::max(left_.size(), right_.size()) > kLongestDelimiter)
        fault("a delimiter is longer than the limit of 64 bytes");
      allowance_.take_bytes(source_.size());
      while (!rest_.empty()) read_text_and_action();
      add({.kind = Token::Kind::End, .offset = source_.size()});
    } catch (Fault& error) {
      if (!error.offset) error.offset = start_;
      throw;
    }
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] std::size_t offset() const { return source_.size() - rest_.size(); }

  void add(Token token) {
    allowance_.take_steps(1);
    allowance_.take_bytes(sizeof(Token));
    tokens_.push_back(std::move(token));
  }

  bool take(std::string_view expected) {
    const bool found = rest_.starts_with(expected);
    if (found) rest_.remove_prefix(expected.size());
    return found;
  }

  void take_while(bool (*wanted)(char)) {
    while (!rest_.empty() && wanted(rest_.front())) rest_.remove_prefix(1);
  }

  void read_text_and_action() {
    start_ = offset();
    std::string_view text = rest_.substr(0, rest_.find(left_));
    rest_.remove_prefix(text.size());
    const std::size_t opening = offset();
    const bool opens = take(left_);
    if (opens && rest_.size() > 1 && rest_[0] == '-' && is_blank(rest_[1])) {
      text = text.substr(0, text.find_last_not_of(kBlanks) + 1);
      rest_.remove_prefix(2);
    }
    if (!text.empty()) add({Token::Kind::Text, start_, text});
    if (!opens) return;
    if (take("/*")) return skip_comment(opening);

    add({Token::Kind::Open, opening, left_});
    bool spaced = true;
    for (start_ = offset(); !take_closing(); start_ = offset()) {
      if (rest_.empty()) fault_at(opening, "the action has no closing {}", printable(right_));
      const bool blank = is_blank(rest_.front());
      if (blank)
        rest_.remove_prefix(1);
      else
        read_token(spaced);
      spaced = blank;
    }
    add({Token::Kind::Close, start_, right_});
  }

  void skip_comment(std::size_t opening) {
    const std::size_t end = rest_.find("*/");
    if (end == std::string_view::npos) fault_at(opening, "the comment has no closing */");
    rest_.remove_prefix(end + 2);
    if (!take_closing()) fault_at(opening, "a comment must end right before {}", printable(right_));
  }

  bool take_closing() {
    if (rest_.size() < 2 || !is_blank(rest_[0]) || rest_[1] != '-' || !rest_.substr(2).starts_with(right_))
      return take(right_);
    rest_.remove_prefix(2 + right_.size());
    take_while(is_blank);
    return true;
  }

  void read_token(bool spaced) {
    Token token{.kind = Token::Kind::Constant, .offset = start_, .follows_space = spaced};
    const char first = rest_.front();
    if (first == '"' || first == '`' || first == '\'') {
      token.constant = take_quoted(rest_);
    } else if (is_digit(first) || first == '+' || first == '-' ||
               (first == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
      token.constant = take_number(rest_);
    } else if (take(".") || take("$") || is_name_letter(first)) {
      take_while(is_name_letter);
      if (first == '.')
        token.kind = offset() == start_ + 1 ? Token::Kind::Dot : Token::Kind::Field;
      else
        token.kind = first == '$' ? Token::Kind::Variable : Token::Kind::Word;
    } else if (take(":=") || take("=") || take("|") || take("(") || take(")") || take(",")) {
      token.kind = Token::Kind::Symbol;
    } else {
      fault("unexpected {} in an action", quote(rest_.substr(0, 1)));
    }
    token.text = source_.substr(start_, offset() - start_);
    add(std::move(token));
  }

  std::string_view source_;
  std::string_view rest_;
  Allowance& allowance_;
  std::string_view left_ = "{{";
  std::string_view right_ = "}}";
  /// Where the token that is being read began.
  std::size_t start_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(std::string_view source, const Delimiters& delimiters, Allowance& allowance) {
  return Lexer(source, delimiters, allowance).run();
}

}  // namespace berth::templates
