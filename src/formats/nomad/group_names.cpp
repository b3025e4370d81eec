#include <re2/re2.h>

#include "formats/nomad/group.h"
#include "model/text.h"

namespace berth::nomad {

Datum dns_name(const Stanza& stanza, const std::string& name) {
  constexpr std::size_t kLongestName = 63;
  static const RE2 kUnsafe("[^a-z0-9-]+");
  std::string safe = lower(name.substr(0, 4 * kLongestName));
  RE2::GlobalReplace(&safe, kUnsafe, "-");
  safe = safe.substr(std::min(safe.find_first_not_of('-'), safe.size()), kLongestName);
  safe.erase(safe.find_last_not_of('-') + 1);
  if (safe.empty()) {
    stanza.problem("",
                   fmt::format("needs a name with a letter from a to z or a digit, as in {} \"web\"", stanza.type()));
    return text_at(stanza.offset(), fmt::format("unnamed-{}", stanza.offset()));
  }
  if (safe != name)
    stanza.diagnostics().warning(
        stanza.offset(), fmt::format("the {} {} is named {}, to be DNS-safe", stanza.type(), quote(name), quote(safe)));
  return text_at(stanza.offset(), safe);
}

}  // namespace berth::nomad
