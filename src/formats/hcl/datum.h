#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/document/document.h"
#include "formats/hcl/fault.h"

namespace berth::hcl {

/// A typed value that an HCL expression evaluates to, unlike a document's Value, whose scalars are all text. It is
/// immutable, so copies share their content and are cheap.
class Datum {
 public:
  enum class Type : std::uint8_t { Null, Bool, Number, Text, List, Set, Map };
  /// Holds every 64-bit integer exactly.
  using Number = long double;
  using List = std::vector<Datum>;
  using Map = std::map<std::string, Datum, std::less<>>;

  Datum() = default;
  // A list or a map throws Fault past the limits of size and depth.
  Datum(std::string text);
  Datum(const char* text) : Datum(std::string(text)) {}
  Datum(List items);
  Datum(Map members);
  [[nodiscard]] static Datum boolean(bool truth);
  [[nodiscard]] static Datum number(Number value);
  /// Sorted, with each value once.
  [[nodiscard]] static Datum set(List items);
  /// Every scalar of a parsed file is text. Each value keeps its offset.
  [[nodiscard]] static Datum from(const Value& value);

  [[nodiscard]] Type type() const { return type_; }
  explicit operator bool() const { return type_ != Type::Null; }
  [[nodiscard]] bool is_map() const { return type_ == Type::Map; }
  [[nodiscard]] bool is_list() const { return type_ == Type::List || type_ == Type::Set; }
  /// "a number", for a message.
  [[nodiscard]] std::string_view kind() const;

  // Each converts as HCL does, and throws Fault where it cannot.
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] Number as_number() const;
  [[nodiscard]] std::int64_t as_integer() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] const List& items() const;
  [[nodiscard]] const Map& members() const;
  /// Null where there is no such member.
  [[nodiscard]] Datum operator[](std::string_view key) const;

  /// How many values and bytes of text it holds, counting shared content each time that it appears.
  [[nodiscard]] std::size_t values() const;
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::string to_json() const;
  /// A total order, in which values of different types differ.
  [[nodiscard]] int compare(const Datum& other) const;
  bool operator==(const Datum& other) const { return compare(other) == 0; }
  bool operator<(const Datum& other) const { return compare(other) < 0; }

  /// Where in the file it was written; 0 for a computed value.
  [[nodiscard]] std::uint32_t offset() const { return offset_; }
  /// A copy with that offset.
  [[nodiscard]] Datum at(std::size_t offset) const;

 private:
  struct Content;

  [[noreturn]] void refuse(std::string_view wanted) const;

  Number number_ = 0;
  std::shared_ptr<const Content> content_;
  std::uint32_t offset_ = 0;
  Type type_ = Type::Null;
};

}  // namespace berth::hcl
