#include <algorithm>
#include <array>

#include "formats/hcl/cursor.h"

namespace berth::hcl {
namespace {

using Form = Expression::Kind;

struct Infix {
  std::string_view symbol;
  int precedence;
};
constexpr std::array<Infix, 13> kInfixes{{{"||", 1},
                                          {"&&", 2},
                                          {"==", 3},
                                          {"!=", 3},
                                          {"<=", 4},
                                          {">=", 4},
                                          {"<", 4},
                                          {">", 4},
                                          {"+", 5},
                                          {"-", 5},
                                          {"*", 6},
                                          {"/", 6},
                                          {"%", 6}}};

/// The operator that comes next, without taking it. Its precedence is 0 where there is none.
Infix next_infix(Cursor& in) {
  const char next = in.peek();
  for (const Infix& infix : kInfixes) {
    if (infix.symbol.front() == next && in.rest().starts_with(infix.symbol)) return infix;
  }
  return {};
}

Expression wrap(Cursor& in, Form kind, Expression first) {
  Expression outer = in.node(kind);
  outer.offset = first.offset;
  outer.parts.push_back(std::move(first));
  return outer;
}

/// The position after the run of digits that starts at `from`.
std::size_t past_digits(std::string_view text, std::size_t from) {
  while (from < text.size() && text[from] >= '0' && text[from] <= '9') ++from;
  return std::min(from, text.size());
}

Expression read_number(Cursor& in, bool whole) {
  const std::string_view text = in.rest();
  std::size_t end = past_digits(text, 0);
  const auto more = [&](std::string_view mark) {
    const std::size_t digits = end + mark.size();
    if (!whole && text.substr(end).starts_with(mark) && past_digits(text, digits) > digits)
      end = past_digits(text, digits);
  };
  for (const std::string_view mark : {".", "e", "E", "e+", "E+", "e-", "E-"}) more(mark);
  Expression number = in.node(Form::Number, std::string(text.substr(0, end)));
  in.advance(end);
  return number;
}

Expression read_spreadable(Cursor& in) {
  Expression value = read_expression(in);
  return in.take("...") ? wrap(in, Form::Spread, std::move(value)) : std::move(value);
}

Expression read_for(Cursor& in, Form kind, std::string_view closing) {
  Expression loop = read_for_head(in, kind);
  in.expect(":");
  Expression first = read_expression(in);
  if (kind == Form::ForMap) {
    in.expect("=>");
    loop.parts.push_back(read_spreadable(in));
  }
  loop.parts.push_back(std::move(first));
  if (in.take_word("if")) loop.parts[3] = read_expression(in);
  in.expect(closing);
  return loop;
}

void read_sequence(Cursor& in, Expression& list, std::string_view closing) {
  while (!in.take(closing)) {
    list.parts.push_back(list.kind == Form::Call ? read_spreadable(in) : read_expression(in));
    if (!in.take(",") && in.peek() != closing.front()) in.expected(fmt::format(R"("," or "{}")", closing));
  }
}

Expression read_list(Cursor& in) {
  Expression list = in.node(Form::List);
  in.advance(1);
  const Cursor::Nested inside(in, false);
  if (in.take_word("for")) return read_for(in, Form::ForList, "]");
  read_sequence(in, list, "]");
  return list;
}

Expression read_map(Cursor& in) {
  Expression map = in.node(Form::Map);
  in.advance(1);
  in.skip(true);
  const bool loops = in.take_word("for");
  const Cursor::Nested inside(in, !loops);
  if (loops) return read_for(in, Form::ForMap, "}");
  while (in.skip(true) != '}') {
    const bool bare = in.peek() != '(';
    Expression& key = map.parts.emplace_back(read_expression(in));
    if (bare && key.kind == Form::Name) key.kind = Form::Text;
    if (bare && key.kind == Form::Path && key.parts[0].text != "var" && key.parts[0].text != "local")
      fault(key.offset, "put a key with dots in quotes, or in parentheses if it is a reference");
    if (!in.take(":")) in.expect("=");
    map.parts.push_back(read_expression(in));
    if (!in.take(",") && in.peek() != '\n' && in.peek() != '}') in.expected("a comma or a new line");
  }
  in.advance(1);
  return map;
}

Expression read_term(Cursor& in) {
  const char next = in.peek();
  if (next == '"') return read_quoted(in);
  if (next == '[') return read_list(in);
  if (next == '{') return read_map(in);
  if (next >= '0' && next <= '9') return read_number(in, false);
  if (in.rest().starts_with("<<")) return read_heredoc(in);
  if (in.take("(")) {
    const Cursor::Nested inside(in, false);
    Expression inner = read_expression(in);
    in.expect(")");
    return inner;
  }
  if (in.word().empty()) in.expected("a value");
  Expression name = in.node(Form::Name);
  name.text = in.identifier();
  if (!in.take("(")) return name;
  name.kind = Form::Call;
  const Cursor::Nested inside(in, false);
  read_sequence(in, name, ")");
  return name;
}

Expression read_step(Cursor& in) {
  Expression step = in.node(Form::Index);
  if (in.take("[")) {
    const Cursor::Nested inside(in, false);
    if (in.take("*")) {
      step = in.node(Form::Splat, "[");
    } else {
      step.parts.push_back(read_expression(in));
    }
    in.expect("]");
    return step;
  }
  in.advance(1);
  if (in.take("*")) return in.node(Form::Splat, ".");
  if (past_digits(in.rest(), 0) == 0) return {Form::Member, step.offset, in.identifier(), {}};
  step.parts.push_back(read_number(in, true));
  return step;
}

Expression read_operand(Cursor& in) {
  if (const char sign = in.peek(); sign == '-' || sign == '!') {
    Expression unary = in.node(Form::Unary, {sign});
    in.advance(1);
    const Cursor::Nested inside(in, in.lines_matter());
    unary.parts.push_back(read_operand(in));
    return unary;
  }
  Expression term = read_term(in);
  const auto goes_on = [&] { return in.peek() == '[' || (in.peek() == '.' && !in.rest().starts_with("...")); };
  if (!goes_on()) return term;
  Expression path = wrap(in, Form::Path, std::move(term));
  while (goes_on()) path.parts.push_back(read_step(in));
  // The source text is kept, since a reference that is not `var` or `local` is passed on for the agent to fill in.
  if (path.parts[0].kind == Form::Name) {
    const std::size_t length = in.offset() - path.offset;
    path.text.assign(in.rest().data() - length, length);
  }
  return path;
}

/// Reads operands joined by operators of a higher precedence than `above`.
Expression read_chain(Cursor& in, int above) {
  Expression left = read_operand(in);
  for (Infix infix = next_infix(in); infix.precedence > above;) {
    left = wrap(in, Form::Chain, std::move(left));
    for (const int level = infix.precedence; infix.precedence == level; infix = next_infix(in)) {
      Expression step = in.node(Form::Step, std::string(infix.symbol));
      in.advance(infix.symbol.size());
      step.parts.push_back(read_chain(in, level));
      left.parts.push_back(std::move(step));
    }
  }
  return left;
}

}  // namespace

Expression read_expression(Cursor& in) {
  Expression first = read_chain(in, 0);
  if (!in.take("?")) return first;
  const Cursor::Nested inside(in, in.lines_matter());
  Expression choice = wrap(in, Form::Conditional, std::move(first));
  choice.parts.push_back(read_expression(in));
  in.expect(":");
  choice.parts.push_back(read_expression(in));
  return choice;
}

Expression read_for_head(Cursor& in, Expression::Kind kind) {
  Expression loop = in.node(kind);
  loop.parts = {in.node(Form::Name), in.node(Form::Name, in.identifier())};
  if (in.take(",")) loop.parts[0].text = std::exchange(loop.parts[1].text, in.identifier());
  if (!in.take_word("in")) in.expected("\"in\"");
  loop.parts.push_back(read_expression(in));
  loop.parts.push_back(in.node(Form::Name, "true"));
  return loop;
}

}  // namespace berth::hcl
