#include "formats/foreign/fates.h"

#include <algorithm>

#include "model/text.h"

namespace berth {

std::vector<std::string> Fates::keys() const { return split(fmt::format("{} {} {}", used, ignored, unsupported), ' '); }

void check_fates(const Section& section, const Fates& fates, std::string_view format, std::string_view subject) {
  const std::vector<std::string> ignored = split(fates.ignored, ' ');
  const std::vector<std::string> unsupported = split(fates.unsupported, ' ');
  const std::vector<std::string> all = fates.keys();
  const std::vector<std::string_view> known(all.begin(), all.end());
  for (const auto& [key, value] : section.members()) {
    if (key.starts_with("x-") || section.diagnostics().are_many()) continue;
    const bool says_something = value.is_map() ? !value.members().empty() : !is_blank(value);
    if (std::ranges::count(known, key) == 0) {
      section.problem(key, fmt::format("{} has no such key here{}", format, suggestion(key, known)));
    } else if (says_something && std::ranges::count(ignored, key) > 0) {
      section.ignored(key);
    } else if (says_something && std::ranges::count(unsupported, key) > 0) {
      section.unsupported(key, fmt::format("Berth does not have this; take it out if the {} runs without it", subject));
    }
  }
}

}  // namespace berth
