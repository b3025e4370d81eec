#pragma once

#include <boost/core/demangle.hpp>
#include <boost/pfr/core.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "model/names.h"
#include "model/quantity.h"
#include "model/sparse.h"

// Walks over the members of plain structs as the compiler counts them, so that a test needs no list that could go
// stale.
namespace berth::members {

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIs<Template<Args...>, Template> = true;

template <class T>
concept Struct =
    std::is_class_v<T> && std::is_aggregate_v<T> && !kIs<T, Quantity> && !requires(T list) { list.begin(); };
template <class T>
concept Holder = kIs<T, std::optional> || kIs<T, std::shared_ptr>;
template <class T>
concept List = requires(T list) { list.begin(); } && !kIs<T, std::map> && !std::is_same_v<T, std::string>;

/// Sets every member, at any depth, to a value that is not zero. Numbers and texts all differ, by counting up `next`.
template <class T>
void fill(T& value, int& next) {
  if constexpr (Struct<T>) {
    boost::pfr::for_each_field(value, [&](auto& member) { fill(member, next); });
  } else if constexpr (kIs<T, std::optional>) {
    fill(value.emplace(), next);
  } else if constexpr (kIs<T, Sparse>) {
    value.edit([&](auto& inner) { fill(inner, next); });
  } else if constexpr (kIs<T, std::shared_ptr>) {
    auto made = std::make_shared<std::remove_const_t<typename T::element_type>>();
    fill(*made, next);
    value = made;
  } else if constexpr (kIs<T, std::map>) {
    typename T::key_type key{};
    fill(key, next);
    fill(value[key], next);
  } else if constexpr (List<T>) {
    static bool is_being_filled = false;  // A struct may hold a list of its own kind, which is then left empty.
    if (std::exchange(is_being_filled, true)) return;
    if constexpr (kIs<T, std::vector>) value.resize(2);
    for (auto& item : value) fill(item, next);
    is_being_filled = false;
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(kNames<T>.size() - 1);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = fmt::format("text {}", ++next);
  } else if constexpr (std::is_floating_point_v<T>) {
    value = ++next + 1.0 / 3;
  } else if constexpr (std::is_same_v<T, bool>) {
    value = true;
  } else if constexpr (std::is_integral_v<T>) {
    value = std::numeric_limits<T>::max() - ++next;
  } else if constexpr (kIs<T, std::chrono::time_point>) {
    value = T(Duration(++next));
  } else {
    value = T{++next};
  }
}

/// Calls `visit(name, a, b)` for each member of two structs. The name is like `berth::Mount member 3`, counted from 1.
template <class T, class Visit>
void side_by_side(const T& a, const T& b, Visit visit) {
  static const std::string kType = boost::core::demangle(typeid(T).name());
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit(fmt::format("{} member {}", kType, I + 1), boost::pfr::get<I>(a), boost::pfr::get<I>(b)), ...);
  }(std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
}

/// Equality by value at any depth, also for structs that have no `==` or that hold pointers.
template <class T>
bool same(const T& a, const T& b) {
  if constexpr (Struct<T>) {
    bool all = true;
    side_by_side(a, b, [&](const std::string& /*name*/, const auto& x, const auto& y) { all = all && same(x, y); });
    return all;
  } else if constexpr (Holder<T>) {
    return a && b ? same(*a, *b) : !a && !b;
  } else if constexpr (kIs<T, std::map>) {
    return std::ranges::equal(
        a, b, [](const auto& x, const auto& y) { return x.first == y.first && same(x.second, y.second); });
  } else if constexpr (List<T>) {
    return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return same(x, y); });
  } else {
    return a == b;
  }
}

/// Records, for each member at any depth, whether it has been seen with a value other than its default.
class Coverage {
 public:
  template <class T>
  void add(const T& value) {
    if constexpr (Struct<T>) {
      side_by_side(value, T{}, [&](const std::string& name, const auto& member, const auto& initial) {
        changed_[name] |= !same(member, initial);
        add(member);
      });
    } else if constexpr (Holder<T>) {
      if (value) add(*value);
    } else if constexpr (List<T>) {
      for (const auto& item : value) add(item);
    }
  }

  [[nodiscard]] std::vector<std::string> never_changed() const {
    std::vector<std::string> found;
    for (const auto& [name, changed] : changed_) {
      if (!changed) found.push_back(name);
    }
    return found;
  }

 private:
  std::map<std::string, bool> changed_;
};

}  // namespace berth::members
