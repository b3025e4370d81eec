#include "formats/nomad/group.h"
#include "model/text.h"

namespace berth::nomad {

Datum dns_name(const Stanza& stanza, const std::string& name) {
  const std::string safe = made_dns_safe(name);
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
