#include "formats/kubernetes/requests.h"

#include <algorithm>

#include "formats/kubernetes/quantity.h"
#include "model/limits.h"

namespace berth::kubernetes {
namespace {

constexpr std::string_view kHugePages = "hugepages-";

/// Thousandths, by Kubernetes's names. A pod's sum is rounded once, at the end.
using Thousandths = std::map<std::string_view, std::int64_t>;

Thousandths thousandths_in(Reader& in, const Value& map) {
  Thousandths amounts;
  for (const Value& amount : in.members(map)) in.parse(amount, amounts[amount.key], parse_thousandths);
  return amounts;
}

Thousandths asked_by(Reader& in, const Value& container) {
  Thousandths asked = thousandths_in(in, container["resources"]["requests"]);
  asked.merge(thousandths_in(in, container["resources"]["limits"]));
  return asked;
}

void add_amounts(Thousandths& sum, const Thousandths& more) {
  for (const auto& [name, amount] : more) sum[name] = std::min(sum[name] + amount, limits::kQuantity * 1000);
}

void raise_amounts(Thousandths& peak, const Thousandths& other) {
  for (const auto& [name, amount] : other) peak[name] = std::max(peak[name], amount);
}

Resources as_resources(const Thousandths& amounts) {
  Resources resources;
  for (const auto& [name, amount] : amounts) {
    const std::int64_t whole = (amount + 999) / 1000;
    if (amount == 0 || name == "pods") continue;
    if (name == "cpu") {
      resources.cpu = {std::min(amount, limits::kQuantity)};
    } else if (name == "memory" || name == "ephemeral-storage") {
      resources[name == "memory" ? kMemory : kDisk] = whole;
    } else if (name.starts_with(kHugePages)) {
      const std::int64_t page =
          std::max<std::int64_t>(1, parse_thousandths(name.substr(kHugePages.size())).value_or(0) / 1000);
      resources.countable[std::string(name)] = (whole + page - 1) / page;
    } else {
      resources.countable[std::string(name == "nvidia.com/gpu" ? "gpu" : name)] = whole;
    }
  }
  return resources;
}

}  // namespace

bool is_sidecar(const Value& init_container) { return init_container["restartPolicy"].text == "Always"; }

Resources resources_of(Reader& in, const Value& map) { return as_resources(thousandths_in(in, map)); }

std::int64_t pod_slots_of(Reader& in, const Value& allocatable) {
  std::int64_t thousandths = 0;
  in.parse(allocatable["pods"], thousandths, parse_thousandths);
  return thousandths / 1000;
}

Resources request_of_container(Reader& in, const Value& container) { return as_resources(asked_by(in, container)); }

Resources request_of_pod(Reader& in, const Value& spec) {
  Thousandths running;
  Thousandths peak;
  // Each init container runs alone, but for the sidecars above it.
  for (const Value& container : in.items(spec["initContainers"])) {
    Thousandths now = running;
    add_amounts(now, asked_by(in, container));
    raise_amounts(peak, now);
    if (is_sidecar(container)) running = std::move(now);
  }
  for (const Value& container : in.items(spec["containers"])) add_amounts(running, asked_by(in, container));
  raise_amounts(peak, running);

  // The pod's own requests replace its containers'. Its limits stand in only where nothing else asks.
  Thousandths request = thousandths_in(in, spec["resources"]["requests"]);
  request.merge(peak);
  request.merge(thousandths_in(in, spec["resources"]["limits"]));
  add_amounts(request, thousandths_in(in, spec["overhead"]));
  return as_resources(request);
}

}  // namespace berth::kubernetes
