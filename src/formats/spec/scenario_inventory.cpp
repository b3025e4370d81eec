#include "formats/spec/scenario_inventory.h"

#include <algorithm>

#include "formats/spec/read_nodes.h"
#include "formats/spec/read_specs.h"
#include "formats/spec/read_trace.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {

template <class Gatherer>
void ScenarioInventory::gather(Gatherer& gatherer, const Value& value) {
  const auto items = value.is_list() ? value.children() : std::span(&value, 1);
  if (std::ranges::none_of(items, &Value::is_scalar)) return gatherer.add(in_, value);
  for (const Value& item : items) {
    if (!item.is_scalar()) {
      gatherer.add(in_, item);
      continue;
    }
    const auto added =
        Source::read(directory_ / item.text).and_then([&](Source source) { return gatherer.add(std::move(source)); });
    if (!added) in_.problem(item, added.error().message);
  }
}

std::vector<NodeSpec> ScenarioInventory::add_nodes(const Value& value) {
  NodeReader reader;
  gather(reader, value);
  for (const NodeSpec& node : reader.nodes()) {
    if (!nodes_.insert(node.machine.name).second)
      in_.problem(value, fmt::format("there is already a node called {}", quote(node.machine.name)));
    add_labels(node.machine.labels);
    add_labels({{"datacenter", node.machine.datacenter}, {"pool", node.machine.pool}});
  }
  if (nodes_.size() > limits::kNodes) in_.problem(value, "more than the limit of 1,000,000 nodes");
  return std::move(reader.nodes());
}

std::vector<Spec> ScenarioInventory::add_deployments(const Value& value) {
  SpecReader reader(Purpose::Plan, inputs_);
  gather(reader, value);
  for (const Spec& spec : reader.specs()) deployments_[spec.name].insert(spec.key());
  warnings_.insert(warnings_.end(), reader.warnings().begin(), reader.warnings().end());
  return std::move(reader.specs());
}

void ScenarioInventory::add_trace(const Value& value, Scenario& scenario) {
  const auto read = Source::read(directory_ / text_of(value)).and_then([&](Source source) {
    return read_trace(std::move(source), scenario, warnings_);
  });
  if (!read) in_.problem(value, read.error().message);
}

void ScenarioInventory::add_labels(const Labels& labels) { labels_.insert(labels.begin(), labels.end()); }

std::string ScenarioInventory::text_of(const Value& value) {
  std::string text;
  in_.read(value, text);
  return text;
}

std::string ScenarioInventory::node(const Value& where, std::string_view name) {
  if (!name.empty() && !nodes_.contains(name))
    in_.problem(where, fmt::format("there is no node {} by then", quote(name)));
  return std::string(name);
}

std::string ScenarioInventory::deployment(const Value& where, std::string_view name) {
  if (name.empty()) return "";
  const auto found = deployments_.find(name_in(name));
  const bool qualified = name.find('/') != std::string_view::npos;
  if (found == deployments_.end() || (qualified && !found->second.contains(std::string(name)))) {
    in_.problem(where, fmt::format("there is no deployment {} by then", quote(name)));
    return "";
  }
  if (!qualified && found->second.size() > 1)
    in_.problem(where, fmt::format("{} is in several projects; write project/name", quote(name)));
  return qualified ? std::string(name) : *found->second.begin();
}

void ScenarioInventory::select(const Value& value, Action& action, Reader::Keys others) {
  const std::size_t before = in_.problems();
  const Value& names = value.is_map() ? value["node"] : value;
  if (names.is_map()) return select(names, action);
  for (const Value& name : in_.items(names)) action.nodes.push_back(node(name));
  for (const Value& member : value.is_map() ? value.children() : std::span<const Value>()) {
    if (member.key == "node" || std::ranges::count(others, member.key) > 0) continue;
    if (member.key == "labels" && member.is_map()) {
      select(member, action);
      continue;
    }
    const std::string key(member.key);
    const std::string wanted = action.matching[key] = text_of(member);
    if (!labels_.contains({key, wanted}))
      in_.problem(member, fmt::format("no node has the label {} with the value {} by then", quote(key), quote(wanted)));
  }
  if (action.nodes.empty() && action.matching.empty() && in_.problems() == before)
    in_.problem(value, "names no node; give a name, a list of names, or labels");
}

}  // namespace berth
