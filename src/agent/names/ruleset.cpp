#include "agent/names/ruleset.h"

#include <fmt/format.h>

namespace berth::agent {
namespace {

/// The translation comes before an engine's own, at -100, since only a connection's first at a hook takes effect.
/// Masquerading makes the answer come back by this node, even from the very container that asked.
constexpr const char* kFrame = R"(table ip {0} {{
  map services {{ type ipv4_addr . inet_proto . inet_service : verdict; }}
  chain prerouting {{ type nat hook prerouting priority -110; ip daddr . meta l4proto . th dport vmap @services; }}
  chain output {{ type nat hook output priority -110; ip daddr . meta l4proto . th dport vmap @services; }}
  chain postrouting {{
    type nat hook postrouting priority 90;
    ct original ip daddr {1} oifname != "lo" masquerade fully-random;
  }}
  chain refuse {{ meta l4proto tcp reject with tcp reset; reject; }}
  chain refuse_output {{ type filter hook output priority -10; ip daddr {1} goto refuse; }}
  chain refuse_forward {{ type filter hook forward priority -10; ip daddr {1} goto refuse; }}
}}
)";

std::string chain_of(const Frontend& frontend) {
  return fmt::format("to_{}_{}_{}", spell_ipv4(frontend.address), name_of(frontend.protocol), frontend.port);
}

std::string key_of(const Frontend& frontend) {
  return fmt::format("{} . {} . {}", spell_ipv4(frontend.address), name_of(frontend.protocol), frontend.port);
}

/// Chooses among the backends at random, with `for_loopback` in place of a loopback address unless it is 0.
std::string translation(PortProtocol protocol, const std::vector<Backend>& backends, Ipv4 for_loopback) {
  std::vector<std::string> choices;
  choices.reserve(backends.size());
  for (const auto& [address, port] : backends) {
    const bool replaced = for_loopback != 0 && is_loopback(address);
    choices.push_back(fmt::format("{} : {} . {}", choices.size(), spell_ipv4(replaced ? for_loopback : address), port));
  }
  return fmt::format("meta l4proto {} dnat ip addr . port to numgen random mod {} map {{ {} }}", name_of(protocol),
                     choices.size(), fmt::join(choices, ", "));
}

std::string rules_of(const std::string& table, const Frontend& frontend, const Ruleset& rules) {
  const std::vector<Backend>& backends = rules.backends.at(frontend);
  const std::string add = fmt::format("add rule ip {} {}", table, chain_of(frontend));
  std::string script;
  if (rules.outer_address != 0 && std::ranges::any_of(backends, is_loopback, &Backend::address))
    script = fmt::format("{} fib saddr type != local {}\n", add,
                         translation(frontend.protocol, backends, rules.outer_address));
  return script + fmt::format("{} {}\n", add, translation(frontend.protocol, backends, 0));
}

}  // namespace

std::string script_to_replace(const std::string& table, const Ruleset& rules) {
  return script_to_delete(table) + fmt::format(kFrame, table, rules.range.spell()) + script_to_update(table, {}, rules);
}

std::string script_to_update(const std::string& table, const Ruleset& before, const Ruleset& after) {
  std::string script;
  for (const auto& [frontend, backends] : before.backends) {
    if (after.backends.contains(frontend)) continue;
    script += fmt::format("delete element ip {0} services {{ {1} }}\nflush chain ip {0} {2}\ndelete chain ip {0} {2}\n",
                          table, key_of(frontend), chain_of(frontend));
  }
  for (const auto& [frontend, backends] : after.backends) {
    const auto old = before.backends.find(frontend);
    const bool is_new = old == before.backends.end();
    if (!is_new && old->second == backends) continue;
    script += fmt::format("{} chain ip {} {}\n", is_new ? "add" : "flush", table, chain_of(frontend));
    script += rules_of(table, frontend, after);
    if (is_new)
      script +=
          fmt::format("add element ip {} services {{ {} : goto {} }}\n", table, key_of(frontend), chain_of(frontend));
  }
  return script;
}

std::string script_to_delete(const std::string& table) {
  return fmt::format("add table ip {0}\ndelete table ip {0}\n", table);
}

}  // namespace berth::agent
