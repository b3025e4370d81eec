#include "formats/compose/extends.h"

#include <algorithm>
#include <set>

#include "model/names.h"
#include "model/text.h"

namespace berth::compose {
namespace {

constexpr std::size_t kLongestChain = 64;
/// These may be maps or lists, and merge by name.
constexpr auto kPairs = names("environment", "labels", "sysctls", "extra_hosts", "depends_on", "networks");
constexpr auto kReplaced = names("command", "entrypoint", "test");
/// An item of these replaces one with the same path in the container.
constexpr auto kMounts = names("volumes", "devices");

Datum::Map as_pairs(const Datum& value) {
  if (value.is_map()) return value.members();
  if (!value.is_list()) hcl::fault(0, "expected a map or a list, not {}", value.kind());
  Datum::Map pairs;
  for (const Datum& item : value.items()) {
    const std::string text = item.text();
    const std::size_t sign = text.find('=');
    pairs[text.substr(0, sign)] =
        (sign == std::string::npos ? Datum() : Datum(text.substr(sign + 1))).at(item.offset());
  }
  return pairs;
}

Datum identity_of(const Datum& item, std::string_view key) {
  if (std::ranges::count(kMounts, key) == 0) return item;
  if (item.is_map()) return item["target"];
  const std::vector<std::string> parts = split(item.text(), ':');
  return parts.size() > 1 ? Datum(parts[1]) : item;
}

Datum merged(const Datum& base, const Datum& own, std::string_view key) {
  if (!base || !own) return own || !base ? own : base;
  if (std::ranges::count(kPairs, key) > 0) {
    Datum::Map pairs = as_pairs(own);
    pairs.merge(as_pairs(base));
    return Datum(std::move(pairs)).at(own.offset());
  }
  if (base.is_map() && own.is_map()) {
    Datum::Map members = base.members();
    for (const auto& [name, member] : own.members()) members[name] = merged(base[name], member, name);
    return Datum(std::move(members)).at(own.offset());
  }
  if (std::ranges::count(kReplaced, key) > 0 || (!base.is_list() && !own.is_list() && key != "env_file")) return own;
  std::set<Datum> replaced;
  Datum::List items;
  for (const Datum& item : one_or_more(own)) replaced.insert(identity_of(item, key));
  for (const Datum& item : one_or_more(base)) {
    if (!replaced.contains(identity_of(item, key))) items.push_back(item);
  }
  std::ranges::copy(one_or_more(own), std::back_inserter(items));
  return Datum(std::move(items)).at(own.offset());
}

}  // namespace

Datum::Map pairs_in(const Section& section, std::string_view key) { return section.attempt(key, as_pairs); }

Datum with_extends_followed(const Section& services, const std::string& name, hcl::Allowance& allowance) {
  const Section service("service", services.section(name).body(), services.diagnostics(), /*is_outer=*/true);
  const Datum whole = service.attempt("extends", [&](Datum extends) {
    Datum body = service.body();
    for (std::size_t length = 0; extends; ++length) {
      if (extends["file"]) {
        service.unsupported("extends", "another file is not read; deploy what `docker compose config` prints");
        break;
      }
      const std::string other = (extends.is_map() ? extends["service"] : extends).text();
      const Datum base = services[other];
      if (!base.is_map()) hcl::fault(0, "there is no service {}", quote(other));
      if (length == kLongestChain) hcl::fault(0, "leads in a circle, or through more than 64 services");
      allowance.take_steps(base.values() + body.values(), service.offset());
      allowance.take_bytes(base.bytes());
      body = merged(base, body, "");
      extends = base["extends"];
    }
    return body;
  });
  return whole ? whole : service.body();
}

}  // namespace berth::compose
