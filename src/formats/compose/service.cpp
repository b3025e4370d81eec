#include "formats/compose/service.h"

#include <algorithm>

#include "model/quantity.h"
#include "model/text.h"

namespace berth::compose {

void check_keys(const Section& section, const Fates& fates) { check_fates(section, fates, "Compose", "service"); }

Section checked(const Section& parent, std::string_view key, const Fates& fates) {
  Section section = parent.section(key);
  check_keys(section, fates);
  return section;
}

std::vector<Section> long_forms(const Section& parent, std::string_view key, const Fates& fates,
                                Datum::Map (*expand)(const std::string& text)) {
  std::vector<Section> sections;
  for (const Datum& item : one_or_more(parent[key])) {
    const Section holder(parent.type(), Datum(Datum::Map{{std::string(key), item}}), parent.diagnostics(),
                         /*is_outer=*/true);
    const Datum body = holder.attempt(key, [&](const Datum& value) {
      if (value.is_map()) return value;
      Datum::Map members = expand(value.text());
      for (auto& [name, member] : members) member = member.at(value.offset());
      return Datum(std::move(members)).at(value.offset());
    });
    if (body) check_keys(sections.emplace_back(std::string(key), body, parent.diagnostics()), fates);
  }
  return sections;
}

void copy_size(Datum::Map& to, const std::string& key, const Section& from, std::string_view from_key) {
  const std::string size = from.text(from_key);
  if (!size.empty() && size != "0") to[key] = text_at(from[from_key].offset(), to_integer(size) ? size + 'b' : size);
}

void copy_duration(Datum::Map& to, const std::string& key, const Section& from, std::string_view from_key) {
  if (const std::optional<Duration> span = from.duration(from_key))
    to[key] = text_at(from[from_key].offset(), spell(*span));
}

}  // namespace berth::compose
