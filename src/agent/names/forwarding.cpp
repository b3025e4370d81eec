#include "agent/names/forwarding.h"

#include <spdlog/spdlog.h>

#include "agent/names/network_changes.h"
#include "os/routes.h"

namespace berth::agent {
namespace {

/// Nothing announces a change of routes, and a failure is tried again this often too.
constexpr Duration kRouteCheckInterval = 5s;

bool loses_udp_backends(const Ruleset& before, const Ruleset& after) {
  return std::ranges::any_of(before.backends, [&](const auto& old) {
    if (old.first.protocol != PortProtocol::Udp) return false;
    const auto now = after.backends.find(old.first);
    return now == after.backends.end() || !std::ranges::includes(now->second, old.second);
  });
}

}  // namespace

Forwarding::Forwarding(net::Loop& loop, std::string table, std::function<void()> on_change)
    : table_(loop, std::move(table),
             [this] {
               if (!wanted_) return;
               spdlog::warn("another program has changed the nftables table {}; it is put back", table_.name());
               is_intact_ = false;
               apply();
             }),
      on_change_(std::move(on_change)),
      timer_(loop) {}

void Forwarding::set(std::optional<Ruleset> rules) {
  wanted_ = std::move(rules);
  apply();
}

void Forwarding::apply() {
  Result<> done = wanted_ ? install(*wanted_) : remove();
  wanted_ || !done ? timer_.set(kRouteCheckInterval, [this] { apply(); }) : timer_.cancel();
  const std::string problem = done ? "" : "its pods may not reach services by name: " + done.error().message;
  if (std::exchange(problem_, problem) == problem) return;
  if (!done) spdlog::warn("{}", problem);
  on_change_();
}

Result<> Forwarding::install(const Ruleset& rules) {
  const std::vector<KernelRoute> routes = kernel_routes();
  Result<> clear = check_no_route_to(rules.range, routes);
  if (!clear) clear = invalid("network.service_range {}; choose another", clear.error().message);
  const bool same_range = installed_ && installed_->range == rules.range;
  // A route that appears later is told of, but must not cut off pods that work.
  if (!clear && !same_range) return remove().and_then([&] { return clear; });
  if (installed_ && !same_range) delete_route_to(installed_->range);
  const auto leads_there = [&](const KernelRoute& route) { return route.destination.contains(rules.range.first); };
  if (std::ranges::none_of(routes, leads_there)) add_route_to(rules.range);
  if (is_intact_ && installed_ == rules) return clear;

  const bool may_update = is_intact_ && same_range && installed_->outer_address == rules.outer_address;
  const bool updated = may_update && table_.run(script_to_update(table_.name(), *installed_, rules));
  Result<> done = updated ? Result<>() : table_.run(script_to_replace(table_.name(), rules));
  is_intact_ = done.has_value();
  if (!done) return done;
  if (!updated || loses_udp_backends(*installed_, rules)) forget_stale_udp_flows(rules);
  installed_ = rules;
  return clear;
}

Result<> Forwarding::remove() {
  if (is_intact_ && !installed_) return {};
  Result<> done = table_.run(script_to_delete(table_.name()));
  // Another agent on this machine may need the route too.
  if (installed_ && !NftTable::any_exists()) delete_route_to(installed_->range);
  installed_.reset();
  is_intact_ = done.has_value();
  return done;
}

}  // namespace berth::agent
