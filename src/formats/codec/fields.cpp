#include "formats/codec/fields.h"

#include <array>
#include <charconv>
#include <cmath>

#include "formats/json.h"
#include "model/text.h"

namespace berth::fields {
namespace {

/// A simdjson parser never shrinks its buffers, so text longer than this gets a parser that is then freed.
constexpr std::size_t kLongestForTheSharedParser = 256 << 10;

template <class Number>
void append_number(std::string& out, Number number) {
  std::array<char, 32> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data());
}

}  // namespace

void save_text(std::string& out, std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c < 0x7f && c != '"' && c != '\\'; };
  if (!std::ranges::all_of(text, plain)) {
    out += dump(text);
    return;
  }
  out += '"';
  out += text;
  out += '"';
}

void save_number(std::string& out, std::int64_t number) { append_number(out, number); }
void save_number(std::string& out, std::uint64_t number) { append_number(out, number); }
void save_number(std::string& out, double number) { append_number(out, std::isfinite(number) ? number : 0); }

void close(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

Result<> read_json(std::string_view text, void (*read)(Element, void*), void* record) {
  thread_local simdjson::dom::parser shared;
  simdjson::dom::parser own;
  Element json;
  if ((text.size() > kLongestForTheSharedParser ? own : shared).parse(text.data(), text.size()).get(json) !=
      simdjson::SUCCESS)
    return invalid("it is not JSON");
  try {
    read(json, record);
    return {};
  } catch (const std::exception& error) {
    return invalid("{}", printable(error.what()));
  }
}

bool find(simdjson::dom::object object, std::string_view name, Element& member) {
  return object.at_key(name).get(member) == simdjson::SUCCESS;
}

}  // namespace berth::fields
