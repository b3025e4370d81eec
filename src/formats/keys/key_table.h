#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/document/reader.h"
#include "formats/json.h"
#include "formats/keys/schema.h"

// A table describes each key of a map that users write. It gives the known keys, reading, writing and the JSON Schema.
// Defaults are not in the table: they are the initialisers of the struct that the map is read into.
namespace berth::keys {

/// A row of a table: one key of the map that is read into an `Owner`. Made by `key`, and refined by the functions here.
/// With no `read` and no `write`, the key is accepted and left to the table's caller.
template <class Owner>
struct Key {
  using Read = void (*)(Reader& in, const Value& map, const Value& value, Owner& owner);
  using Check = void (*)(Reader& in, const Value& map, Owner& owner);
  using Write = Json (*)(const Owner& owner);

  std::string_view name;
  std::string_view description;
  std::string_view examples_json;
  /// Empty where the key is read in the order of the rows.
  std::string_view previous_key;
  bool is_required = false;
  Read read = nullptr;
  Check check = nullptr;
  Write write = nullptr;
  bool (*is_default)(const Owner& owner, const Owner& defaults) = nullptr;
  Json (*schema)(Definitions& definitions) = nullptr;

  /// Its absence is a problem, and it is always written.
  [[nodiscard]] Key required() const { return with(&Key::is_required, true).with(&Key::is_default, nullptr); }
  /// A JSON list of values, which editors offer and the round-trip test tries.
  [[nodiscard]] Key examples(std::string_view json) const { return with(&Key::examples_json, json); }
  /// Reads it, and so reports its problems, straight after another key. It is still written in the order of the rows.
  [[nodiscard]] Key read_after(std::string_view other) const { return with(&Key::previous_key, other); }
  /// A check against the keys that were read before. It runs whether or not this key is given.
  [[nodiscard]] Key then(Check function) const { return with(&Key::check, function); }
  /// Replaces the syntax's `read`, for a value whose reading depends on other keys.
  [[nodiscard]] Key read_by(Read function) const { return with(&Key::read, function); }
  /// Replaces the syntax's `write`. The function returns null to leave the key out.
  [[nodiscard]] Key written_by(Write function) const {
    return with(&Key::write, function).with(&Key::is_default, nullptr);
  }

  /// `value` is this key's member of the map, or null where the map has none.
  void read_from(Reader& in, const Value& map, const Value* value, Owner& owner) const {
    if (value != nullptr && *value) {
      if (read != nullptr) read(in, map, *value, owner);
    } else if (is_required) {
      in.required(map, name);
    }
    if (check != nullptr) check(in, map, owner);
  }

  [[nodiscard]] Json describe(Definitions& definitions) const {
    return describe_key(schema(definitions), description, examples_json, write != nullptr ? write(Owner()) : Json());
  }

 private:
  template <class Field, class New>
  [[nodiscard]] Key with(Field Key::*field, New value) const {
    Key changed = *this;
    changed.*field = value;
    return changed;
  }
};

/// Only for `decltype`: the class of a pointer to a member.
template <class Owner, class Member>
Owner owner_of(Member Owner::*);

/// The row for a member, whose value is read, written and described by `Syntax` (see `syntax.h`). Further pointers
/// lead into a member whose own keys stand in the same map, as in `key<Flag, &Spec::rules, &Rules::movable>`.
template <class Syntax, auto Member, auto... Inner>
[[nodiscard]] auto key(std::string_view name, std::string_view description = {}) {
  using Owner = decltype(owner_of(Member));
  Key<Owner> row{name, description};
  row.read = [](Reader& in, const Value& /*map*/, const Value& value, Owner& owner) {
    Syntax::read(in, value, ((owner.*Member).*....*Inner));
  };
  row.write = [](const Owner& owner) { return Syntax::write(((owner.*Member).*....*Inner)); };
  row.is_default = [](const Owner& owner, const Owner& defaults) {
    return ((owner.*Member).*....*Inner) == ((defaults.*Member).*....*Inner);
  };
  row.schema = Syntax::schema;
  return row;
}

/// The keys of one kind of map. Each table is built once, as a static, and is safe to share between threads.
template <class Owner>
class KeyTable {
 public:
  using Rows = std::vector<Key<Owner>>;

  struct Options {
    /// Its name under the schema's `$defs`.
    std::string_view name;
    /// Checks across keys, which run once all are read.
    typename Key<Owner>::Check check = nullptr;
    /// For the schema: a JSON list of alternatives of which the map must match exactly one.
    std::string_view one_of_json;
    /// For the schema: a JSON object of any further keywords.
    std::string_view schema_json = "{}";
    /// Where an unknown key is equally close to several, these are suggested before the others.
    std::vector<std::string_view> suggested_first;
  };

  /// The rows are in the order in which they are written.
  KeyTable(Options options, Rows rows)
      : options_(std::move(options)), rows_(std::move(rows)), known_(options_.suggested_first) {
    for (const Key<Owner>& row : rows_) {
      if (std::ranges::count(known_, row.name) == 0) known_.push_back(row.name);
    }
    queue_rows_after("");
  }

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Rows& rows() const { return rows_; }
  /// Null where there is no such key.
  [[nodiscard]] const Key<Owner>* find(std::string_view name) const {
    const auto found = std::ranges::find(rows_, name, &Key<Owner>::name);
    return found == rows_.end() ? nullptr : &*found;
  }

  /// Returns whether the value is a map. Problems go to the reader, and a bad value leaves its member as it was.
  bool read(Reader& in, const Value& map, Owner& owner) const {
    if (!map.is_map()) return in.map(map, known_);
    // A map has few of the keys, so finding each member's row is faster than looking for each row's member.
    boost::container::small_vector<const Value*, kUsualMostRows> given(reading_order_.size());
    bool all_known = true;
    for (const Value& member : map.children()) {
      const auto row = std::ranges::find(reading_order_, member.key, &Key<Owner>::name);
      if (row == reading_order_.end()) {
        all_known = false;
      } else {
        given[row - reading_order_.begin()] = &member;
      }
    }
    if (!all_known) in.map(map, known_);
    auto value = given.begin();
    for (const Key<Owner>& row : reading_order_) row.read_from(in, map, *value++, owner);
    if (options_.check != nullptr) options_.check(in, map, owner);
    return true;
  }

  /// Leaves out each member that is as in `defaults`.
  [[nodiscard]] Json write(const Owner& owner, const Owner& defaults = {}) const {
    Json map = Json::object();
    for (const Key<Owner>& row : rows_) {
      if (row.write == nullptr || (row.is_default != nullptr && row.is_default(owner, defaults))) continue;
      Json value = row.write(owner);
      if (value.is_array() || !value.empty()) map[std::string(row.name)] = std::move(value);
    }
    return map;
  }

  [[nodiscard]] Json schema(Definitions& definitions) const {
    Json map{{"type", "object"}, {"additionalProperties", false}};
    for (const Key<Owner>& row : rows_) {
      map["properties"][std::string(row.name)] = row.describe(definitions);
      if (row.is_required) map["required"].push_back(row.name);
    }
    if (!options_.one_of_json.empty()) map["oneOf"] = json_literal(options_.one_of_json);
    map.update(json_literal(options_.schema_json));
    return map;
  }

 private:
  /// A table of more rows than this allocates memory for each map that it reads.
  static constexpr std::size_t kUsualMostRows = 64;

  void queue_rows_after(std::string_view previous) {
    for (const Key<Owner>& row : rows_) {
      if (row.previous_key != previous) continue;
      reading_order_.push_back(row);
      queue_rows_after(row.name);
    }
  }

  Options options_;
  Rows rows_;
  std::vector<std::string_view> known_;
  Rows reading_order_;
};

/// The rows of all the parts, in order.
template <class Owner>
[[nodiscard]] std::vector<Key<Owner>> joined(std::initializer_list<std::vector<Key<Owner>>> parts) {
  std::vector<Key<Owner>> rows;
  for (const auto& part : parts) rows.insert(rows.end(), part.begin(), part.end());
  return rows;
}

/// A copy of the table in which `change` has been applied to one row. Throws where there is no such key.
template <class Owner, class Change>
[[nodiscard]] KeyTable<Owner> with_changed_key(const KeyTable<Owner>& table, std::string_view name, Change change) {
  typename KeyTable<Owner>::Rows rows = table.rows();
  change(rows.at(std::ranges::find(rows, name, &Key<Owner>::name) - rows.begin()));
  return {table.options(), std::move(rows)};
}

}  // namespace berth::keys
