#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "formats/codec.h"
#include "formats/json.h"

// The machinery behind `codec.h`, for the files that define `encode` and `decode` for their own types.
namespace berth::fields {

template <class T>
struct Members;

template <class T>
concept Described = requires { Members<T>::kDescribed; };

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIs<Template<Args...>, Template> = true;

template <class T>
Json save(const T& value);
template <class T>
void load(const Json& json, T& value);

template <class T>
bool is_zero(const T& value) {
  if constexpr (
      requires { value.empty(); } && !requires { std::tuple_size<T>::value; }) {
    return value.empty();
  } else if constexpr (kIs<T, std::optional> || kIs<T, std::shared_ptr>) {
    return !value;
  } else if constexpr (Described<T>) {
    return false;  // Its defaults need not be zero.
  } else {
    return value == T{};
  }
}

template <class Key>
std::string key_text(const Key& key) {
  if constexpr (std::is_integral_v<Key>) {
    return std::to_string(key);
  } else {
    return key;
  }
}

template <class T>
Json save(const T& value) {
  if constexpr (Described<T>) {
    Json out = Json::object();
    Members<T>::each(value, [&](const char* name, const auto& member) {
      if (is_zero(member)) return;
      Json saved = save(member);
      if (!saved.is_object() || !saved.empty() || !Described<std::remove_cvref_t<decltype(member)>>)
        out[name] = std::move(saved);
    });
    return out;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (kIs<T, std::optional> || kIs<T, std::shared_ptr>) {
    return save(*value);
  } else if constexpr (kIs<T, std::chrono::time_point>) {
    return value.time_since_epoch().count();
  } else if constexpr (kIs<T, std::chrono::duration>) {
    return value.count();
  } else if constexpr (kIs<T, Quantity>) {
    return value.value;
  } else if constexpr (kIs<T, std::map>) {
    Json out = Json::object();
    // Keys are unique already, and asking the object to check would take quadratic time.
    for (const auto& [key, item] : value) out.get_ref<Json::object_t&>().emplace_back(key_text(key), save(item));
    return out;
  } else if constexpr (kIs<T, std::vector>) {
    Json out = Json::array();
    for (const auto& item : value) out.push_back(save(item));
    return out;
  } else {
    return value;
  }
}

template <class T>
void load(const Json& json, T& value) {
  if constexpr (Described<T>) {
    static const Json kNothing = Json::object();
    if (!json.is_object()) throw std::invalid_argument("expected an object");
    Members<T>::each(value, [&]<class Member>(const char* name, Member& member) {
      member = Member{};
      if (const auto found = json.find(name); found != json.end()) {
        load(*found, member);
      } else if constexpr (Described<Member>) {
        load(kNothing, member);
      }
    });
  } else if constexpr (std::is_enum_v<T>) {
    const auto known = named<T>(json.get_ref<const std::string&>());
    if (!known) throw std::invalid_argument("unknown value " + dump(json));
    value = *known;
  } else if constexpr (kIs<T, std::optional>) {
    load(json, value.emplace());
  } else if constexpr (kIs<T, std::shared_ptr>) {
    auto made = std::make_shared<std::remove_const_t<typename T::element_type>>();
    load(json, *made);
    value = std::move(made);
  } else if constexpr (kIs<T, std::chrono::time_point>) {
    value = T(Duration(json.get<std::int64_t>()));
  } else if constexpr (kIs<T, std::chrono::duration> || kIs<T, Quantity>) {
    value = T{json.get<std::int64_t>()};
  } else if constexpr (kIs<T, std::map>) {
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) {
      if constexpr (std::is_integral_v<typename T::key_type>) {
        load(item, value[static_cast<typename T::key_type>(std::stoll(key))]);
      } else {
        load(item, value[key]);
      }
    }
  } else if constexpr (kIs<T, std::vector>) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) load(item, value.emplace_back());
  } else {
    json.get_to(value);
  }
}

}  // namespace berth::fields

namespace berth {

template <class Record>
std::string encode(const Record& record) {
  return dump(fields::save(record));
}

template <class Record>
Result<Record> decode(std::string_view text) {
  const Json json = parse_or_discard(text);
  if (json.is_discarded()) return invalid("it is not JSON");
  try {
    Record record;
    fields::load(json, record);
    return record;
  } catch (const std::exception& error) {
    return invalid("{}", error.what());
  }
}

}  // namespace berth

#define BERTH_VISIT_MEMBER(member) visit(#member, record.member);

/// Lists the members that are encoded. To be used in the namespace `berth`.
#define BERTH_FIELDS(Type, ...)                                                  \
  template <>                                                                    \
  struct fields::Members<Type> {                                                 \
    static constexpr bool kDescribed = true;                                     \
    template <class Record, class Visit>                                         \
    static void each(Record& record, const Visit& visit) {                       \
      NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(BERTH_VISIT_MEMBER, __VA_ARGS__)) \
    }                                                                            \
  }

/// Defines `encode` and `decode` for the type.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BERTH_CODEC(Type)                   \
  template std::string encode(const Type&); \
  template Result<Type> decode(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)
