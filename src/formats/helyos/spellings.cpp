#include "formats/helyos/spellings.h"

#include <algorithm>

#include "formats/keys/check_keys.h"
#include "formats/keys/deployment_keys.h"
#include "formats/keys/relation_keys.h"
#include "formats/keys/syntax.h"
#include "model/text.h"

namespace berth::helyos {
namespace {

using keys::Definitions;
using keys::Key;
using keys::KeyTable;

const Key<Spec>& own_key(std::string_view name) { return *keys::deployment_keys().find(name); }

/// The `deployment` block, which holds nothing but Berth's `name`.
const KeyTable<Spec>& name_block_keys() {
  static const KeyTable<Spec> kKeys({}, {own_key("name")});
  return kKeys;
}

void read_name_from_either_place(Reader& in, const Value& deployment, Spec& spec) {
  static const Key<Spec>& name = own_key("name");
  const Value& block = deployment["deployment"];
  if (!block) return name.read_from(in, deployment, &deployment["name"], spec);
  if (deployment["name"]) in.problem(block, "the name is given twice; keep either name or deployment.name");
  name_block_keys().read(in, block, spec);
}

/// Helyos ignores a health check that has no port to check, where Berth refuses it.
void drop_check_without_port(Reader& in, const Value& deployment, Spec& spec) {
  static const Key<Spec>& healthcheck = own_key("healthcheck");
  if (keys::lacks_port_to_check(spec.pod) && deployment["deployment"]) {
    spec.pod.healthcheck.reset();
    spec.pod.more_checks.clear();
  }
  healthcheck.check(in, deployment, spec);
}

/// The `network` block, which asks for a route through Helyos's proxy.
struct NetworkBlock {
  bool is_public = false;
  std::string domain;
  bool https = false;
};

struct Domain : keys::Text {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}}; }
};

const KeyTable<NetworkBlock>& route_keys() {
  static const KeyTable<NetworkBlock> kKeys(
      {}, {
              keys::key<keys::Flag, &NetworkBlock::is_public>("public", "Whether it gets a route."),
              keys::key<Domain, &NetworkBlock::domain>("domain", "The route's host.").read_after("https"),
              keys::key<keys::Flag, &NetworkBlock::https>("https", "Whether it is served over TLS."),
          });
  return kKeys;
}

/// A row that only makes a block known and describes it. `Keys` returns the block's table.
template <auto Keys>
Key<Spec> block_key(std::string_view name, std::string_view description) {
  return {.name = name, .description = description, .schema = [](Definitions& definitions) {
            return Keys().schema(definitions);
          }};
}

KeyTable<Spec> with_helyos_spellings(const KeyTable<Spec>& own) {
  KeyTable<Spec>::Rows rows = own.rows();
  const auto row = [&](std::string_view name) { return std::ranges::find(rows, name, &Key<Spec>::name); };
  row("name")->is_required = false;
  row("name")->read = nullptr;
  row("name")->check = read_name_from_either_place;
  row("healthcheck")->check = drop_check_without_port;
  rows.insert(row("name") + 1, block_key<name_block_keys>("deployment", "Helyos's place for the name."));
  rows.insert(row("ports") + 1,
              block_key<route_keys>("network", "Helyos's spelling of a route. Bandwidth goes under resources."));

  KeyTable<Spec>::Options options = own.options();
  options.one_of_json = R"([{"required": ["name"]}, {"required": ["deployment"]}])";
  options.suggested_first.insert(std::ranges::find(options.suggested_first, "kind"), "deployment");
  return {std::move(options), std::move(rows)};
}

}  // namespace

const KeyTable<Spec>& deployment_keys() {
  static const KeyTable<Spec> kKeys = with_helyos_spellings(keys::deployment_keys());
  return kKeys;
}

void read_extras(Reader& in, const Value& deployment, Spec& spec, std::vector<std::string>& warnings) {
  const auto warn = [&](std::string_view text) {
    warnings.push_back(fmt::format("{}: {}: {}", in.document().name(), short_key(spec.key()), text));
  };
  const Value& network = deployment["network"];
  if (network.is_scalar()) {
    in.problem(network, "bandwidth goes under resources, as in resources: {network: 50mbit}");
  } else if (NetworkBlock route; network && route_keys().read(in, network, route)) {
    const auto host = keys::parse_route_host(route.domain);
    if (route.is_public && host && !spec.pod.ports.empty()) {
      if (std::ranges::count(spec.routes, *host, &PublicRoute::host) == 0)
        spec.routes.push_back({.host = *host, .https = route.https});
    } else if (route.is_public || !route.domain.empty()) {
      warn(route.domain.empty() || host
               ? "the network block is not used, as a route needs public: true, a domain and a port"
               : "the network block is not used: " + host.error().message);
    }
  }
  if (!spec.pod.healthcheck && deployment["healthcheck"])
    warn("the healthcheck is not used, as there is no port to check");
}

}  // namespace berth::helyos
