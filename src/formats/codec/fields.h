#pragma once

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <simdjson.h>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "formats/codec/codec.h"

// The machinery behind `codec.h`, for the files that define `encode` and `decode` for their own types. Records go
// straight to text and back, as a million of them may be stored in one commit.
namespace berth::fields {

using Element = simdjson::dom::element;

/// Specialised by BERTH_FIELDS. `each(record, visit)` calls `visit(label, member)` for every member, where the label is
/// the JSON text before the value, such as `"name":`.
template <class T>
struct Members;

template <class T>
concept Described = requires { Members<T>::kDescribed; };

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIs<Template<Args...>, Template> = true;

void save_text(std::string& out, std::string_view text);
void save_number(std::string& out, std::int64_t number);
void save_number(std::string& out, std::uint64_t number);
void save_number(std::string& out, double number);
/// Ends a list or an object, dropping the comma after its last entry.
void close(std::string& out, char bracket);
/// Hands the parsed text to `read`, and turns any exception that it throws into an error.
Result<> read_json(std::string_view text, void (*read)(Element, void*), void* record);

/// Finds an object's members by key. Most keys that are asked for are absent, and the rest come in the object's order.
class MemberFinder {
 public:
  explicit MemberFinder(Element json);

  /// Sets `member` and returns true if the object has the key.
  [[gnu::always_inline]] bool find(std::string_view key, Element& member) {
    return (present_ & bit_for(key)) != 0 && search(key, member);
  }

  [[nodiscard]] bool has_given_all() const { return next_ == object_.end(); }

 private:
  static constexpr std::uint64_t bit_for(std::string_view key) {
    return std::uint64_t{1} << (key.empty()
                                    ? 0
                                    : 11 * key.size() + 5 * static_cast<std::size_t>(key.front()) + key.back()) %
                                   64;
  }
  bool search(std::string_view key, Element& member);

  simdjson::dom::object object_;
  simdjson::dom::object::iterator next_;
  std::uint64_t present_ = 0;
};

template <class T>
bool is_zero(const T& value) {
  if constexpr (
      requires { value.empty(); } && !requires { std::tuple_size<T>::value; }) {
    return value.empty();
  } else if constexpr (kIs<T, std::optional> || kIs<T, std::shared_ptr>) {
    return !value;
  } else if constexpr (Described<T>) {
    bool zero = true;  // Member by member, as its defaults need not be zero.
    Members<T>::each(value, [&](std::string_view /*name*/, const auto& member) { zero = zero && is_zero(member); });
    return zero;
  } else {
    return value == T{};
  }
}

template <class T>
void save(std::string& out, const T& value);

/// Each with a comma after it. The members of a Sparse count as its owner's.
template <class T>
void save_members(std::string& out, const T& value) {
  Members<T>::each(value, [&]<class Member>(std::string_view name, const Member& member) {
    if constexpr (kIs<Member, Sparse>) {
      if (!member.is_default()) save_members(out, *member);
    } else if (!is_zero(member)) {
      out += name;
      save(out, member);
      out += ',';
    }
  });
}

template <class T>
void save(std::string& out, const T& value) {
  if constexpr (Described<T>) {
    out += '{';
    save_members(out, value);
    close(out, '}');
  } else if constexpr (std::is_enum_v<T>) {
    save_text(out, name_of(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    save_text(out, value);
  } else if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<T>) {
    save_number(out, std::common_type_t<T, std::int64_t>{value});
  } else if constexpr (kIs<T, std::optional> || kIs<T, std::shared_ptr>) {
    save(out, *value);
  } else if constexpr (kIs<T, std::chrono::time_point>) {
    save(out, value.time_since_epoch());
  } else if constexpr (kIs<T, std::chrono::duration>) {
    save(out, value.count());
  } else if constexpr (kIs<T, Quantity>) {
    save(out, value.value);
  } else if constexpr (kIs<T, std::map>) {
    out += '{';
    for (const auto& [key, item] : value) {
      if constexpr (std::is_integral_v<typename T::key_type>) {
        save_text(out, std::to_string(key));
      } else {
        save_text(out, key);
      }
      out += ':';
      save(out, item);
      out += ',';
    }
    close(out, '}');
  } else {
    out += '[';
    for (const auto& item : value) {
      save(out, item);
      out += ',';
    }
    close(out, ']');
  }
}

template <class T>
void clear(T& value) {
  if constexpr (Described<T>) {
    Members<T>::each(value, [](std::string_view /*name*/, auto& member) { clear(member); });
  } else if constexpr (requires { value.clear(); }) {
    value.clear();
  } else {
    value = T{};
  }
}

template <class T>
void load(Element json, T& value);

template <class T>
void load_members(MemberFinder& object, T& value) {
  Members<T>::each(value, [&]<class Member>(std::string_view name, Member& member) {
    clear(member);
    if constexpr (kIs<Member, Sparse>) {
      if (!object.has_given_all()) member.edit([&](auto& inner) { load_members(object, inner); });
    } else if (Element found; object.find({name.data() + 1, name.size() - 3}, found)) {
      load(found, member);
    }
  });
}

template <class T>
void load(Element json, T& value) {
  if constexpr (Described<T>) {
    MemberFinder object(json);
    load_members(object, value);
  } else if constexpr (std::is_enum_v<T>) {
    const auto known = named<T>(std::string_view(json));
    if (!known) throw std::invalid_argument("unknown value " + simdjson::minify(json));
    value = *known;
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = std::string_view(json);
  } else if constexpr (std::is_same_v<T, bool> || std::is_floating_point_v<T>) {
    value = T(json);
  } else if constexpr (std::is_integral_v<T>) {
    const auto wide = std::common_type_t<T, std::int64_t>(json);
    if (!std::in_range<T>(wide)) throw std::invalid_argument("a number is out of range");
    value = static_cast<T>(wide);
  } else if constexpr (kIs<T, std::optional>) {
    load(json, value.emplace());
  } else if constexpr (kIs<T, std::shared_ptr>) {
    auto made = std::make_shared<std::remove_const_t<typename T::element_type>>();
    load(json, *made);
    value = std::move(made);
  } else if constexpr (kIs<T, std::chrono::time_point>) {
    value = T(Duration(std::int64_t(json)));
  } else if constexpr (kIs<T, std::chrono::duration> || kIs<T, Quantity>) {
    value = T{std::int64_t(json)};
  } else if constexpr (kIs<T, std::map>) {
    for (const auto [key, item] : simdjson::dom::object(json)) {
      if constexpr (std::is_integral_v<typename T::key_type>) {
        load(item, value[static_cast<typename T::key_type>(std::stoll(std::string(key)))]);
      } else {
        load(item, value[std::string(key)]);
      }
    }
  } else if constexpr (kIs<T, std::vector>) {
    for (const Element item : simdjson::dom::array(json)) load(item, value.emplace_back());
  } else {
    for (std::size_t i = 0; i < value.size(); ++i) load(json.at(i).value(), value[i]);
  }
}

}  // namespace berth::fields

namespace berth {

template <class Record>
void encode_onto(std::string& text, const Record& record) {
  fields::save(text, record);
}

template <class Record>
Result<> decode_into(Record& record, std::string_view text) {
  return fields::read_json(
      text, [](fields::Element json, void* target) { fields::load(json, *static_cast<Record*>(target)); }, &record);
}

}  // namespace berth

#define BERTH_VISIT_MEMBER(unused, record, member) visit("\"" BOOST_PP_STRINGIZE(member) "\":", (record).member);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists of names.
#define BERTH_UNPARENTHESISE(...) __VA_ARGS__

/// Lists every member of a struct, in the order in which they are encoded. To be used in the namespace `berth`.
/// A list that lacks a member, or has one twice, fails to compile at the structured binding.
#define BERTH_FIELDS(Type, ...) BERTH_DEFINE_MEMBERS(Type, (__VA_ARGS__), __VA_ARGS__)

/// The same for a struct with members that are deliberately not encoded, which `skipped` lists in parentheses.
#define BERTH_FIELDS_EXCEPT(Type, skipped, ...) \
  BERTH_DEFINE_MEMBERS(Type, (BERTH_UNPARENTHESISE skipped, __VA_ARGS__), __VA_ARGS__)

#define BERTH_DEFINE_MEMBERS(Type, all, ...)                                                   \
  template <>                                                                                  \
  struct fields::Members<Type> {                                                               \
    static constexpr bool kDescribed = true;                                                   \
    static void must_list_every_member(const Type& listed_struct) {                            \
      [[maybe_unused]] const auto& [BERTH_UNPARENTHESISE all] = listed_struct;                 \
    }                                                                                          \
    template <class Record, class Visit>                                                       \
    static void each(Record& record, const Visit& visit) {                                     \
      BOOST_PP_SEQ_FOR_EACH(BERTH_VISIT_MEMBER, record, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
    }                                                                                          \
  }

/// Defines `encode` and `decode` for the type.
#define BERTH_CODEC(Type)                               \
  template void encode_onto(std::string&, const Type&); \
  template Result<> decode_into(Type&, std::string_view)
// NOLINTEND(bugprone-macro-parentheses)
