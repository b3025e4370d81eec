#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "templates/allowance.h"

namespace berth::templates {

class Value;
struct Object;
using List = std::vector<Value>;
using Map = std::map<std::string, Value, std::less<>>;

/// What a pipeline gives. It is cheap to copy and its contents never change, so no value can contain itself. The
/// accessors give null for a value of another type.
class Value {
 public:
  Value() = default;
  explicit Value(bool boolean) : data_(boolean) {}
  explicit Value(std::int64_t integer) : data_(integer) {}
  explicit Value(double real) : data_(real) {}
  explicit Value(std::string text) : data_(std::make_shared<const std::string>(std::move(text))) {}
  explicit Value(const char*) = delete;
  /// These two throw a Fault if the result is nested too deeply.
  explicit Value(List list);
  explicit Value(Object object);

  [[nodiscard]] bool is_nil() const { return data_.index() == 0; }
  [[nodiscard]] const bool* boolean() const { return std::get_if<bool>(&data_); }
  [[nodiscard]] const std::int64_t* integer() const { return std::get_if<std::int64_t>(&data_); }
  [[nodiscard]] const double* real() const { return std::get_if<double>(&data_); }
  [[nodiscard]] const std::string* string() const { return shared<std::string>(); }
  [[nodiscard]] const List* list() const { return shared<List>(); }
  [[nodiscard]] const Object* object() const { return shared<Object>(); }
  /// The entries of an object that is not a record.
  [[nodiscard]] const Map* map() const;
  /// A string, or the text that a record stands for.
  [[nodiscard]] const std::string* text() const;

  /// Go's rule: false, 0, nil and anything of length zero are false.
  [[nodiscard]] bool is_true() const;
  /// For messages, such as "a list".
  [[nodiscard]] std::string_view type() const;

  /// Whether it may have been computed from a secret, and so must not be shown as the name of an input.
  [[nodiscard]] bool is_secret() const { return secret_; }
  [[nodiscard]] Value secret_if(bool secret) const {
    Value copy = *this;
    copy.secret_ = secret_ || secret;
    return copy;
  }

 private:
  template <class T>
  [[nodiscard]] const T* shared() const {
    const auto* pointer = std::get_if<std::shared_ptr<const T>>(&data_);
    return pointer != nullptr ? pointer->get() : nullptr;
  }
  void hold(const Value& child);

  std::variant<std::monostate, bool, std::int64_t, double, std::shared_ptr<const std::string>,
               std::shared_ptr<const List>, std::shared_ptr<const Object>>
      data_;
  std::uint8_t depth_ = 0;
  bool secret_ = false;
};

/// What Go would hold as a map or a struct.
struct Object {
  enum class Kind { Mapping, Record, NomadVariable, Scratch };

  Map entries;
  /// What a map gives for a key that it lacks.
  Value absent;
  Kind kind = Kind::Mapping;
  /// The fields of a record that are printed, in order. They are string literals.
  std::vector<std::string_view> order;
  /// The text that a record stands for, if any, or the path of a Nomad variable.
  Value label;
};

// These charge for the memory that they take.
[[nodiscard]] Value make_text(Allowance& allowance, std::string_view text);
[[nodiscard]] Value make_record(Allowance& allowance, const std::vector<std::pair<std::string_view, Value>>& fields,
                                Value label = {});
void append(Allowance& allowance, List& list, Value value);
void put(Allowance& allowance, Map& map, std::string_view key, Value value);

/// The entries of a map by key, or the fields of a record in their order.
[[nodiscard]] std::vector<std::pair<std::string_view, Value>> members(Allowance& allowance, const Object& object);

}  // namespace berth::templates
