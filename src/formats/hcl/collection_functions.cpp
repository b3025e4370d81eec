#include <algorithm>
#include <set>

#include "formats/hcl/functions.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

using Items = Datum::List;

Datum concatenated(Arguments a, Context& /*context*/) {
  Items all;
  for (const Datum& list : a) all.insert(all.end(), list.items().begin(), list.items().end());
  return all;
}

void flatten_onto(Items& flat, const Datum& value) {
  if (!value.is_list()) return flat.push_back(value);
  for (const Datum& item : value.items()) flatten_onto(flat, item);
}

template <class Keep>
Datum filtered(const Datum& list, Keep keep) {
  Items kept;
  for (const Datum& item : list.items()) {
    if (keep(item)) kept.push_back(item);
  }
  return kept;
}

template <class Pick>
Datum map_members(const Datum& map, Pick pick) {
  Items picked;
  for (const auto& member : map.members()) picked.emplace_back(pick(member));
  return picked;
}

template <class Fits>
Datum first_matching(Arguments a, Fits fits) {
  const auto found = std::ranges::find_if(a, fits);
  if (found == a.end()) fault(0, "every argument is null or empty");
  return *found;
}

Datum merged(Arguments a, Context& /*context*/) {
  Datum::Map all;
  for (const Datum& map : a) {
    if (!map) continue;
    for (const auto& [key, member] : map.members()) all.insert_or_assign(key, member);
  }
  return all;
}

Datum zipped(Arguments a, Context& /*context*/) {
  if (a[0].items().size() != a[1].items().size()) fault(0, "zipmap: the lists differ in length");
  Datum::Map map;
  for (std::size_t i = 0; i < a[0].items().size(); ++i) map.insert_or_assign(a[0].items()[i].text(), a[1].items()[i]);
  return map;
}

Datum sliced(Arguments a, Context& /*context*/) {
  const Items& items = a[0].items();
  if (a[1].as_integer() < 0 || a[1].as_integer() > a[2].as_integer() || a[2].as_integer() > std::ssize(items))
    fault(0, "slice: {} to {} is not within a list of {}", a[1].text(), a[2].text(), items.size());
  return Items(items.begin() + a[1].as_integer(), items.begin() + a[2].as_integer());
}

Datum chunked(Arguments a, Context& /*context*/) {
  const Items& items = a[0].items();
  if (a[1].as_integer() < 0) fault(0, "chunklist: the size cannot be negative");
  const std::int64_t size = a[1].as_integer() == 0 ? std::ssize(items) : std::min(a[1].as_integer(), std::ssize(items));
  Items chunks;
  for (std::int64_t start = 0; start < std::ssize(items); start += size)
    chunks.emplace_back(Items(items.begin() + start, items.begin() + std::min(start + size, std::ssize(items))));
  return chunks;
}

Datum intersection(Arguments a, Context& /*context*/) {
  Datum common = a[0];
  for (const Datum& other : a) {
    const std::set<Datum> present(other.items().begin(), other.items().end());
    common = Datum::set(filtered(common, [&](const Datum& item) { return present.contains(item); }).items());
  }
  return common;
}

Datum product(Arguments a, Context& context) {
  std::vector<Items> rows(1);
  for (const Datum& list : a) {
    std::vector<Items> longer;
    for (const Items& row : rows) {
      context.allowance.take_steps((row.size() + 2) * list.items().size());
      for (const Datum& item : list.items()) longer.emplace_back(row).push_back(item);
    }
    rows = std::move(longer);
  }
  return Items(std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end()));
}

Datum looked_up(Arguments a, Context& context) {
  context.charge(a[1]);
  return a.size() > 2 && !a[0].members().contains(a[1].text()) ? a[2] : entry_of(a[0], a[1]);
}

Datum wrapping_item(Arguments a, Context& /*context*/) {
  const auto size = std::ssize(a[0].items());
  if (size == 0) fault(0, "element: the list is empty");
  return a[0].items()[(a[1].as_integer() % size + size) % size];
}

Datum sorted(Arguments a, Context& /*context*/) {
  std::vector<std::string> texts;
  for (const Datum& item : a[0].items()) texts.push_back(item.text());
  std::ranges::sort(texts);
  return Items(texts.begin(), texts.end());
}

}  // namespace

Functions collection_functions() {
  constexpr std::size_t kAny = Function::kAny;
  return {
      {"concat", {1, kAny, concatenated}},
      {"merge", {0, kAny, merged}},
      {"zipmap", {2, 2, zipped}},
      {"slice", {3, 3, sliced}},
      {"chunklist", {2, 2, chunked}},
      {"sort", {1, 1, sorted}},
      {"setintersection", {1, kAny, intersection}},
      {"setproduct", {2, kAny, product}},
      {"setunion",
       {1, kAny, [](Arguments a, Context& context) { return Datum::set(concatenated(a, context).items()); }}},
      {"toset", {1, 1, [](Arguments a, Context&) { return Datum::set(a[0].items()); }}},
      {"tolist", {1, 1, concatenated}},
      {"tomap", {1, 1, merged}},
      {"lookup", {2, 3, looked_up, true}},
      {"element", {2, 2, wrapping_item, true}},
      {"index", {2, 2, [](Arguments a, Context&) { return entry_of(a[0], a[1]); }}},
      {"length",
       {1, 1,
        [](Arguments a, Context&) {
          return Datum::number(a[0].is_map() ? a[0].members().size() : a[0].items().size());
        },
        true}},
      {"keys", {1, 1, [](Arguments a, Context&) { return map_members(a[0], [](const auto& m) { return m.first; }); }}},
      {"values",
       {1, 1, [](Arguments a, Context&) { return map_members(a[0], [](const auto& m) { return m.second; }); }}},
      {"reverse",
       {1, 1,
        [](Arguments a, Context& context) -> Datum {
          return a[0].is_list() ? Items(a[0].items().rbegin(), a[0].items().rend())
                                : call_function("strrev", a, context);
        }}},
      {"contains",
       {2, 2, [](Arguments a, Context&) { return Datum::boolean(std::ranges::count(a[0].items(), a[1]) > 0); }}},
      {"coalesce",
       {1, kAny, [](Arguments a, Context&) { return first_matching(a, [](const Datum& d) { return !!d; }); }}},
      {"coalescelist",
       {1, kAny,
        [](Arguments a, Context&) {
          return first_matching(a, [](const Datum& d) { return d && !d.items().empty(); });
        }}},
      {"compact",
       {1, 1,
        [](Arguments a, Context&) { return filtered(a[0], [](const Datum& d) { return d && !d.text().empty(); }); }}},
      {"distinct",
       {1, 1,
        [](Arguments a, Context&) {
          std::set<Datum> seen;
          return filtered(a[0], [&](const Datum& item) { return seen.insert(item).second; });
        }}},
      {"flatten",
       {1, 1,
        [](Arguments a, Context&) -> Datum {
          Items flat;
          flatten_onto(flat, a[0]);
          return flat;
        }}},
  };
}

}  // namespace berth::hcl
