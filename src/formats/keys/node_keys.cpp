#include "formats/keys/node_keys.h"

#include <algorithm>
#include <cmath>

#include "formats/keys/node_values.h"
#include "formats/keys/resource_keys.h"
#include "formats/keys/syntax.h"
#include "model/text.h"

namespace berth::keys {
namespace {

using PodsOnANode = Whole<0, kMostPodsOnANode>;

void read_labels(Reader& in, const Value& map, const Value& labels, NodeSpec& node) {
  for (const Value& label : in.members(labels)) {
    std::string text(label.text);  // A null keeps its text, so that `zone: null` is the label "null".
    in.read(label, text);
    if (label.key == "datacenter" || label.key == "pool") {
      if (const Value& own = map[label.key]; own && own.text != text)
        in.problem(label, fmt::format("differs from the node's {}, {}", label.key, quote(own.text)));
    }
    if (const auto set = set_label(node.machine, label.key, text); !set) in.problem(label, set.error().message);
  }
}

void read_taints(Reader& in, const Value& /*map*/, const Value& list, NodeSpec& node) {
  for (const Value& item : in.items(list)) {
    if (Taint taint; in.parse(item, taint, parse_taint)) node.machine.labels.insert(taint.as_label());
  }
}

Json write_labels(const NodeSpec& node) { return node.machine.labels; }

struct Capacity : ResourceMap {
  static bool read(Reader& in, const Value& map, Resources& capacity) {
    if (map.is_map()) {
      in.required(map, "cpu");
      in.required(map, "memory");
    }
    return ResourceMap::read(in, map, capacity);
  }
  /// A 0 is written, since a capacity that is left out is either missing or unlimited.
  static Json write(const Resources& capacity) {
    Json map = ResourceMap::write(capacity);
    for (const Dimension d : kDimensions) {
      if (capacity[d] == 0) map[std::string(name_of(d))] = 0;
    }
    return map;
  }
};

/// How long ago each of a node's pod failures happened.
struct FailureAges : ListOf<TimeSpan> {
  static constexpr std::size_t kMostWritten = 10;

  static bool read(Reader& in, const Value& list, FailureSignal& failures) {
    for (const Value& failure : in.items(list)) {
      if (Duration age; in.read(failure, age)) failures.add(Time{} - age);
    }
    return true;
  }
  /// Only the decayed sum of the failures is kept. Each whole unit of it is written as a failure of age 0, and the
  /// remainder as one failure that is old enough to have decayed to it.
  static Json write(const FailureSignal& failures) {
    Json ages;
    double rest = failures.sum * std::exp(seconds(failures.as_of - Time{}) / seconds(FailureSignal::kDecay));
    while (rest > 0.001 && ages.size() < kMostWritten) {
      const double part = std::min(1.0, rest);
      ages.push_back(
          spell(Duration(std::llround(-std::log(part) * static_cast<double>(FailureSignal::kDecay.count())))));
      rest -= part;
    }
    return ages;
  }
};

/// The values of NodeStatus in order, and then a shorthand for a ready node with `cordoned: true`.
constexpr auto kStatusWords = names("ready", "not_ready", "dead", "cordoned");

void read_status(Reader& in, const Value& /*map*/, const Value& value, NodeSpec& node) {
  std::size_t index = 0;
  in.parse(value, index, [](std::string_view text) { return Reader::choice(text, kStatusWords); });
  node.cordoned = kStatusWords[index] == "cordoned";
  if (!node.cordoned) node.status = static_cast<NodeStatus>(index);
}

Json write_status(const NodeSpec& node) {
  return node.status == NodeStatus::Ready ? Json() : Json(kStatusWords[static_cast<std::size_t>(node.status)]);
}

template <class Syntax, auto Member>
Key<NodeSpec> machine_key(std::string_view name) {
  return key<Syntax, &NodeSpec::machine, Member>(name);
}

}  // namespace

// No schema of nodes is published, so the rows have no descriptions.
const KeyTable<NodeSpec>& node_keys() {
  static const KeyTable<NodeSpec> kKeys({.suggested_first = {"name", "labels", "resources", "count"}},
                                        {
                                            machine_key<Name, &Machine::name>("name").required(),
                                            machine_key<Name, &Machine::datacenter>("datacenter"),
                                            machine_key<Name, &Machine::pool>("pool"),
                                            {.name = "labels", .read = read_labels, .write = write_labels},
                                            {.name = "taints", .read = read_taints},
                                            machine_key<Capacity, &Machine::capacity>("resources").required(),
                                            key<ResourceMap, &NodeSpec::used>("used"),
                                            machine_key<PodsOnANode, &Machine::max_pods>("max_pods"),
                                            key<PodsOnANode, &NodeSpec::pods>("pods"),
                                            key<FailureAges, &NodeSpec::failures>("failures"),
                                            {.name = "status", .read = read_status, .write = write_status},
                                            key<Flag, &NodeSpec::cordoned>("cordoned"),
                                            machine_key<Flag, &Machine::runs_containers>("containers"),
                                            machine_key<Whole<0, kAgentLevel>, &Machine::agent_level>("agent_level"),
                                            {.name = "count"},
                                            {.name = "price"},
                                        });
  return kKeys;
}

}  // namespace berth::keys
