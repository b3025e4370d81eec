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

  /// Empty unless it is a member of a map.
  std::string_view key;
  std::string_view text;
  /// The items of a list or the members of a map, which the Document owns.
  const Value* first = nullptr;
  std::uint32_t size = 0;
  /// The byte in the source at which its key starts, or the value itself if it has no key.
  std::uint32_t offset = 0;
  Type type = Type::Null;
  /// Whether a scalar was quoted or tagged as a string, so that it is text even if it looks like a number.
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

/// About its size as JSON on one line with every scalar in quotes, its key included.
[[nodiscard]] std::size_t size_as_json(const Value& value);

/// A parsed file, which owns its values and can say where each one is.
class Document {
 public:
  Document(std::string name, std::string source, std::size_t lines_before = 0);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& source() const { return *source_; }
  [[nodiscard]] std::size_t lines_before() const { return lines_before_; }
  /// One for each YAML document; else one.
  [[nodiscard]] const std::vector<Value>& roots() const { return roots_; }

  /// Removes the roots, so that a builder can add new ones. The old values stay valid while the document lives.
  [[nodiscard]] std::vector<Value> take_roots() { return std::exchange(roots_, {}); }
  /// Members that repeat a key of their map. They are left out of the map, and a Reader reports them.
  [[nodiscard]] const std::vector<Value>& duplicates() const { return duplicates_; }
  /// Past the first hundred they are only counted.
  [[nodiscard]] std::size_t duplicates_not_kept() const { return duplicates_not_kept_; }

  /// `file:line:column`. Takes time in proportion to the file.
  [[nodiscard]] std::string position(std::size_t offset) const;
  /// The position, and the keys that lead to the value. The value is found by its address, so pass no copy.
  [[nodiscard]] std::string place(const Value& value) const;

 private:
  friend class DocumentBuilder;

  std::string name_;
  // Behind pointers, so that moving the document leaves the views into them valid.
  std::unique_ptr<std::string> source_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> arena_;
  /// The children of very long lists and maps. The arena would make its next block larger still.
  std::vector<std::vector<Value>> long_lists_;
  std::vector<Value> roots_;
  std::vector<Value> duplicates_;
  std::size_t duplicates_not_kept_ = 0;
  std::size_t lines_before_;
};

/// Turns a parser's events into values, and enforces what every format shares: the limits, and unique keys.
/// Throws Refused.
class DocumentBuilder {
 public:
  struct Refused {
    std::size_t offset = 0;
    std::string cause;
    /// `file:line:column`, in place of the offset, from a parser that counts lines itself.
    std::string position;
    bool past_limit = false;
  };

  explicit DocumentBuilder(Document& document) : document_(document) {}

  /// Names the next value of the open map.
  void key(std::string_view text, std::size_t offset);
  void scalar(std::string_view text, std::size_t offset, Value::Type type = Value::Type::Scalar);
  void quoted(std::string_view text, std::size_t offset);
  void open(Value::Type type, std::size_t offset);
  void close();
  /// Adds a value again, for a YAML alias. Its children are shared and not copied.
  void repeat(const Value& value, std::size_t offset);
  /// YAML's `<<`. Removes the value just added, a map or a list of maps, and merges their members into the open map.
  /// The open map's own members take precedence.
  void merge_last();

  /// The value that was last finished.
  [[nodiscard]] Value& last() { return open_.empty() ? document_.roots_.back() : unfinished_.back(); }
  [[nodiscard]] bool wants_key() const { return !open_.empty() && open_.back().value.is_map() && !has_key_; }
  [[noreturn]] static void refuse(std::size_t offset, std::string_view cause);
  [[noreturn]] static void refuse_past_limit(std::size_t offset, std::string_view cause);
  /// Each throws past its limit. A parser may call them while it scans ahead, to refuse a file before building it.
  static void check_values(std::size_t values, std::size_t offset);
  static void check_depth(std::size_t depth, std::size_t offset);

 private:
  struct Open {
    Value value;
    std::size_t first_child;
    std::vector<Value> merged;
  };

  /// A view that lasts as long as the document. Text that is part of the source is not copied.
  std::string_view keep(std::string_view text);
  const Value* keep(std::span<const Value> children);
  void note_duplicate(const Value& member);
  void set_key_and_offset(Value& value, std::size_t offset);
  void add(const Value& value);
  void count_against_limits(const Value& value, std::size_t depth, std::size_t offset);
  template <class IsNew>
  void drop_duplicates(std::size_t first_child, IsNew is_new);
  void finish_map(const Open& map);

  Document& document_;
  std::vector<Open> open_;
  std::vector<Value> unfinished_;
  bool has_key_ = false;
  std::string_view key_;
  std::size_t key_offset_ = 0;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace berth
