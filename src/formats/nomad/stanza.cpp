#include "formats/nomad/stanza.h"

#include <algorithm>

#include "formats/hcl/evaluator.h"
#include "formats/nomad/vocabulary.h"

namespace berth::nomad {
namespace {

/// As in `group = { web = {...}, db = {...} }`.
bool is_keyed_by_label(const Datum& map) {
  return !map.members().empty() && std::ranges::all_of(map.members(), [](const auto& member) {
    return member.second.is_map() || member.second.is_list();
  });
}

}  // namespace

Stanza::Stanza(std::string_view type, Datum body, Diagnostics& diagnostics)
    : Section(std::string(type), std::move(body), diagnostics,
              /*is_outer=*/type == "job" || type == "group" || type == "task") {}

std::string Stanza::label() const {
  const std::string_view own = type() == "target" ? "value" : type() == "port" ? "label" : "name";
  return text(body()[hcl::kLabel] ? hcl::kLabel : own);
}

std::vector<Stanza> Stanza::blocks(std::string_view key) const {
  return attempt(key, [&](const Datum& value) {
    std::vector<Stanza> found;
    for (const Datum& item : one_or_more(value)) {
      if (!item.is_map()) hcl::fault(0, "expected a block, not {}", item.kind());
      if (!takes_label(key) || !is_keyed_by_label(item)) {
        found.emplace_back(key, item, diagnostics());
        continue;
      }
      for (const auto& [name, bodies] : item.members()) {
        for (const Datum& one : one_or_more(inherit_offset(bodies, item))) {
          Datum::Map members = one.members();
          members.emplace(hcl::kLabel, name);
          found.emplace_back(key, Datum(std::move(members)).at(one.offset()), diagnostics());
        }
      }
    }
    return found;
  });
}

Stanza Stanza::block(std::string_view key) const {
  const std::vector<Stanza> found = blocks(key);
  if (found.size() > 1) found[1].problem("", "is given twice; keep one");
  return found.empty() ? Stanza(key, Datum().at(offset()), diagnostics()) : found.front();
}

Stanza Stanza::inheriting(const Stanza& other) const {
  if (!*this || !other) return other ? other : *this;
  Datum::Map members = other.body().members();
  for (const auto& [key, member] : body().members()) {
    if (member) members[key] = member;
  }
  return {type(), Datum(std::move(members)).at(offset()), diagnostics()};
}

Datum::Map Stanza::pairs(std::string_view key) const {
  Datum::Map all;
  for (const Stanza& map : blocks(key)) {
    for (const auto& [name, value] : map.body().members()) {
      if (value) all[name] = Datum(map.text(name)).at(map[name].offset());
    }
  }
  return all;
}

}  // namespace berth::nomad
