#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/result.h"

namespace berth {

/// A value of a JSON, YAML or CSV file. Scalars keep the text that was typed, so `007` and `no` stay what they are.
struct Value {
  enum class Type : std::uint8_t { Null, Scalar, List, Map };

  /// Where it is a member of a map.
  std::string_view key;
  std::string_view text;
  const Value* first = nullptr;
  std::uint32_t size = 0;
  /// Of its key, or else of itself, in the source.
  std::uint32_t offset = 0;
  Type type = Type::Null;
  /// Whether a scalar was written so that it is text, whatever it looks like.
  bool quoted = false;
  /// Whether YAML gave it an anchor.
  bool anchored = false;

  /// A null counts as left out.
  explicit operator bool() const { return type != Type::Null; }
  [[nodiscard]] bool is_scalar() const { return type == Type::Scalar; }
  [[nodiscard]] bool is_list() const { return type == Type::List; }
  [[nodiscard]] bool is_map() const { return type == Type::Map; }
  [[nodiscard]] std::span<const Value> children() const { return {first, size}; }
  /// A null where there is no such member.
  [[nodiscard]] const Value& operator[](std::string_view member) const;
};

/// A parsed file, which owns its values and can say where each one is.
class Document {
 public:
  Document(std::string name, std::string source);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& source() const { return *source_; }
  /// One for each YAML document; else one.
  [[nodiscard]] const std::vector<Value>& roots() const { return roots_; }

  /// Leaves it with none, for a builder to give it others. The values stay good.
  [[nodiscard]] std::vector<Value> take_roots() { return std::exchange(roots_, {}); }
  /// Members whose key their map had already. They are left out of it, and a Reader reports them.
  [[nodiscard]] const std::vector<Value>& duplicates() const { return duplicates_; }

  /// `file:line:column`. Takes time in proportion to the file.
  [[nodiscard]] std::string position(std::size_t offset) const;
  /// The position, and the keys that lead to the value.
  [[nodiscard]] std::string place(const Value& value) const;

 private:
  friend class DocumentBuilder;

  std::string name_;
  // Behind pointers, so that moving the document leaves the views into them good.
  std::unique_ptr<std::string> source_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> arena_;
  std::vector<Value> roots_;
  std::vector<Value> duplicates_;
};

/// Turns a parser's events into values, and enforces what every format shares: the limits, and unique keys.
/// Throws Refused.
class DocumentBuilder {
 public:
  struct Refused {
    std::string message;
  };

  explicit DocumentBuilder(Document& document) : document_(document) {}

  /// Names the next value of the open map.
  void key(std::string_view text, std::size_t offset);
  void scalar(std::string_view text, std::size_t offset, Value::Type type = Value::Type::Scalar);
  void quoted(std::string_view text, std::size_t offset);
  void open(Value::Type type, std::size_t offset);
  void close();
  /// Adds a value again without copying what it holds.
  void repeat(const Value& value, std::size_t offset);
  /// Takes back the value just added, a map or a list of maps, and gives the open map those of their members that it
  /// does not set itself.
  void merge_last();

  /// The value that was last finished.
  [[nodiscard]] Value& last() { return open_.empty() ? document_.roots_.back() : unfinished_.back(); }
  [[nodiscard]] bool wants_key() const { return !open_.empty() && open_.back().value.is_map() && !keyed_; }
  [[noreturn]] void refuse(std::size_t offset, std::string_view cause) const;
  /// Refuses what is past a limit. A parser that counts ahead is spared building all that comes before.
  void check_values(std::size_t values, std::size_t offset) const;
  void check_depth(std::size_t depth, std::size_t offset) const;

 private:
  struct Open {
    Value value;
    std::size_t first_child;
    std::vector<Value> merged;
  };

  std::string_view keep(std::string_view text);
  void name(Value& value, std::size_t offset);
  void add(const Value& value);
  void count(const Value& value, std::size_t depth, std::size_t offset);
  template <class IsNew>
  void drop_duplicates(std::size_t first_child, IsNew is_new);
  void finish_map(const Open& map);

  Document& document_;
  std::vector<Open> open_;
  std::vector<Value> unfinished_;
  bool keyed_ = false;
  std::string_view key_;
  std::size_t key_offset_ = 0;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace berth
