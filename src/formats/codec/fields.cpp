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

MemberFinder::MemberFinder(Element json) : object_(json), next_(object_.begin()) {
  for (auto member = next_, end = object_.end(); member != end; ++member) present_ |= bit_for(member.key());
}

bool MemberFinder::search(std::string_view key, Element& member) {
  if (next_ == object_.end() || !next_.key_equals(key)) return object_.at_key(key).get(member) == simdjson::SUCCESS;
  member = next_.value();
  ++next_;
  return true;
}

}  // namespace berth::fields
