// The functions that Go's text/template itself has.

#include <compare>

#include "templates/functions.h"
#include "templates/letters.h"
#include "templates/print.h"

namespace berth::templates {
namespace {

std::partial_ordering order_of(const Call& call, const Value& left, const Value& right) {
  if (left.integer() && right.integer()) return *left.integer() <=> *right.integer();
  if (left.real() && right.real()) return *left.real() <=> *right.real();
  if (left.text() && right.text()) return *left.text() <=> *right.text();
  call.fail(fmt::format("cannot compare {} with {}", left.type(), right.type()));
}

bool equals_any(const Call& call) {
  const Value& left = call[0];
  for (const Value& right : std::span(call.arguments).subspan(1)) {
    if (left.is_nil() || right.is_nil()) {
      if (left.is_nil() && right.is_nil()) return true;
    } else if (left.boolean() && right.boolean() ? *left.boolean() == *right.boolean()
                                                 : std::is_eq(order_of(call, left, right))) {
      return true;
    }
  }
  return false;
}

Value length_of(const Call& call) {
  const Value& value = call[0];
  if (!value.text() && !value.list() && !value.map()) call.wrong_type(0, "a string, list or map");
  const std::size_t size = value.text()   ? value.text()->size()
                           : value.list() ? value.list()->size()
                                          : value.map()->size();
  return Value(static_cast<std::int64_t>(size));
}

Value element_at(const Call& call) {
  Value value = call[0];
  for (std::size_t i = 1; i < call.size(); ++i) {
    if (const Map* map = value.map()) {
      const auto found = map->find(call.text(i));
      value = Value(found == map->end() ? value.object()->absent : found->second);
      continue;
    }
    if (!value.list() && !value.text()) call.fail(fmt::format("cannot index {}", value.type()));
    const std::size_t at = call.count(i);
    if (at >= (value.list() ? value.list()->size() : value.text()->size())) call.fail("the position is out of range");
    value = value.list() ? Value((*value.list())[at]) : Value(std::int64_t{(*value.text())[at] & 0xFF});
  }
  return value;
}

Value slice_of(const Call& call) {
  const std::size_t size = call[0].text() ? call.text(0).size() : call.list(0).size();
  const std::size_t first = call.size() > 1 ? call.count(1) : 0;
  const std::size_t end = call.size() > 2 ? call.count(2) : size;
  const std::size_t capacity = call.size() > 3 ? call.count(3) : size;
  if (first > end || end > capacity || capacity > size) call.fail("a position is out of range");
  if (call[0].text()) return make_text(call.allowance, call.text(0).substr(first, end - first));
  List part;
  for (std::size_t i = first; i < end; ++i) append(call.allowance, part, call.list(0)[i]);
  return Value(std::move(part));
}

/// Without `as_line`, a space goes only between two arguments of which neither is a string.
std::string print_all(const Call& call, bool as_line, std::string_view nil = "<nil>") {
  Writer out(call.allowance);
  for (std::size_t i = 0; i < call.size(); ++i) {
    if (i > 0 && (as_line || (!call[i - 1].string() && !call[i].string()))) out << ' ';
    if (call[i].text())
      out << call.text(i);
    else if (call[i].is_nil())
      out << nil;
    else
      out << printed(call.allowance, call[i]);
  }
  if (as_line) out << '\n';
  return out.take();
}

Value escape_query(const Call& call) {
  Writer out(call.allowance);
  for (const char c : print_all(call, false, "<no value>")) {
    if (is_word_letter(c) || c == '-' || c == '.' || c == '~')
      out << c;
    else
      out << (c == ' ' ? "+" : fmt::format("%{:02X}", c & 0xFF));
  }
  return Value(out.take());
}

Value escape_html(const Call& call) {
  Writer out(call.allowance);
  for (const char c : print_all(call, false, "<no value>")) {
    switch (c) {
      case '"': out << "&#34;"; break;
      case '\'': out << "&#39;"; break;
      case '&': out << "&amp;"; break;
      case '<': out << "&lt;"; break;
      case '>': out << "&gt;"; break;
      case '\0': out << encode_letter(kReplacementLetter); break;
      default: out << c;
    }
  }
  return Value(out.take());
}

Value escape_script(const Call& call) {
  Writer out(call.allowance);
  const std::string text = print_all(call, false, "<no value>");
  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, size] = first_letter(rest);
    if (code == '\\' || code == '\'' || code == '"')
      out << '\\' << rest[0];
    else if (code == '<' || code == '>' || code == '&' || code == '=' || !is_printable(code))
      out << fmt::format("\\u{:04X}", std::uint32_t{code});
    else
      out << rest.substr(0, size);
    rest.remove_prefix(size);
  }
  return Value(out.take());
}

/// The evaluator stops at the argument that decides `and` or `or`, so a call means that none did before the last.
Value last_argument(const Call& call) { return call.arguments.back(); }

}  // namespace

std::vector<Function> builtin_functions() {
  return {
      {"and", 1, kAnyNumber, last_argument},
      {"or", 1, kAnyNumber, last_argument},
      {"not", 1, 1, [](const Call& c) { return Value(!c[0].is_true()); }},
      {"len", 1, 1, length_of},
      {"index", 1, kAnyNumber, element_at},
      {"slice", 1, 4, slice_of},
      {"print", 0, kAnyNumber, [](const Call& c) { return Value(print_all(c, false)); }},
      {"println", 0, kAnyNumber, [](const Call& c) { return Value(print_all(c, true)); }},
      {"printf", 1, kAnyNumber,
       [](const Call& c) { return Value(formatted(c.allowance, c.text(0), std::span(c.arguments).subspan(1))); }},
      {"eq", 2, kAnyNumber, [](const Call& c) { return Value(equals_any(c)); }},
      {"ne", 2, 2, [](const Call& c) { return Value(!equals_any(c)); }},
      {"lt", 2, 2, [](const Call& c) { return Value(std::is_lt(order_of(c, c[0], c[1]))); }},
      {"le", 2, 2, [](const Call& c) { return Value(std::is_lteq(order_of(c, c[0], c[1]))); }},
      {"gt", 2, 2, [](const Call& c) { return Value(std::is_gt(order_of(c, c[0], c[1]))); }},
      {"ge", 2, 2, [](const Call& c) { return Value(std::is_gteq(order_of(c, c[0], c[1]))); }},
      {"urlquery", 0, kAnyNumber, escape_query},
      {"html", 0, kAnyNumber, escape_html},
      {"js", 0, kAnyNumber, escape_script},
  };
}

}  // namespace berth::templates
