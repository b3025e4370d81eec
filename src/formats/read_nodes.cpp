#include "formats/read_nodes.h"

#include <algorithm>

#include "formats/table.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kLongestLabel = 4096;

void read_status(Reader& in, const Value& value, NodeSpec& node) {
  constexpr auto kStatuses = names("ready", "not_ready", "dead", "cordoned");
  std::size_t index = 0;
  in.parse(value, index, [&](std::string_view text) { return Reader::choice(text, kStatuses); });
  node.cordoned = kStatuses[index] == "cordoned";
  if (!node.cordoned) node.status = static_cast<NodeStatus>(index);
}

void read_labels(Reader& in, const Value& value, Machine& machine) {
  for (const Value& label : in.members(value["labels"])) {
    std::string text(label.text);  // `zone: null` is the word, as typed.
    in.read(label, text);
    const Value& twin = label.key == "datacenter" || label.key == "pool" ? value[label.key] : value[""];
    if (twin && twin.text != text)
      in.problem(label, fmt::format("differs from the node's {}, {}", label.key, quote(twin.text)));
    if (const auto set = set_label(machine, label.key, text); !set) in.problem(label, set.error().message);
  }
}

NodeSpec read_node(Reader& in, const Value& value) {
  NodeSpec node;
  Machine& machine = node.machine;
  in.read_name(in.required(value, "name"), machine.name);
  in.read_name(value["datacenter"], machine.datacenter);
  in.read_name(value["pool"], machine.pool);
  read_labels(in, value, machine);
  const Value& resources = in.required(value, "resources");
  if (resources.is_map()) {
    in.required(resources, "cpu");
    in.required(resources, "memory");
  }
  in.read(resources, machine.capacity);
  in.read(value["used"], node.used);
  in.read(value["max_pods"], machine.max_pods, 0, kMostPodsOnANode);
  in.read(value["pods"], node.pods, 0, kMostPodsOnANode);
  for (const Value& failure : in.items(value["failures"])) {
    if (Duration age; in.read(failure, age)) node.failures.add(Time{} - age);
  }
  read_status(in, value["status"], node);
  in.read(value["cordoned"], node.cordoned);
  in.read(value["containers"], machine.runs_containers);
  return node;
}

}  // namespace

Result<> NodeReader::add(Source source) {
  source.format = source.resolved_format();
  const bool table = source.format == Format::CSV;
  const auto document = parse(std::move(source));
  if (!document) return pass(document);
  Reader in(*document);
  if (table) {
    add_table(in);
    return in.result();
  }
  for (const Value& root : document->roots()) {
    const bool wrapped = root.is_map() && !root["name"];
    if (wrapped) in.map(root, {"nodes"});
    add(in, wrapped ? root["nodes"] : root);
  }
  return in.result();
}

void NodeReader::add(Reader& in, const Value& list) {
  if (nodes_.empty()) {
    nodes_.reserve(std::min<std::size_t>(list.size, limits::kNodes));
    names_.reserve(nodes_.capacity());
  }
  std::int64_t total = static_cast<std::int64_t>(nodes_.size());
  for (const Value& value : list.is_list() ? list.children() : std::span(&list, 1)) {
    total += parse_whole(value["count"].text, 0, limits::kNodes).value_or(1);
    if (total > limits::kNodes) return in.problem(value, "more than the limit of 1,000,000 nodes");
  }

  for (const Value& value : in.items(list)) {
    if (!in.map(value, {"name", "labels", "resources", "count", "datacenter", "pool", "used", "max_pods", "pods",
                        "failures", "status", "cordoned", "containers"}))
      continue;
    NodeSpec node = read_node(in, value);
    Result<> admitted;
    if (int count = 0; in.read(value["count"], count, 0, limits::kNodes) && !node.machine.name.empty()) {
      const std::string stem = node.machine.name;
      for (int i = 1; i <= count && admitted; ++i) {
        node.machine.name = fmt::format("{}-{}", stem, i);
        admitted = admit(node);
      }
    } else {
      admitted = admit(std::move(node));
    }
    if (!admitted) in.problem(value["name"], admitted.error().message);
  }
}

void NodeReader::add_table(Reader& in) {
  Table table(in, {"name", "sn", "node", "hostname"});
  if (in.problems() > 0) return;
  if (table.rows().size() > limits::kNodes) return in.problem_at(0, "rows", "more than the limit of 1,000,000 nodes");
  const auto& columns = table.columns();
  for (const std::string_view needed : {"cpu", "memory"}) {
    if (std::ranges::count(columns, needed, &Table::Column::resource) > 0) continue;
    return in.problem_at(
        0, "header",
        fmt::format("no column gives the nodes' {}; call one cpu, cpu_milli, memory or memory_mib", needed));
  }
  const auto max_pods = table.find("max_pods");

  for (const Value& row : table.rows()) {
    NodeSpec node;
    table.read_resources(row, node.machine.capacity);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Table::Column& column = columns[i];
      const std::string_view text = Table::cell(row, i);
      if (text.empty()) {
        if (i == table.name_column() || column.resource == "cpu" || column.resource == "memory")
          table.problem(row, i, "is empty");
      } else if (i == table.name_column()) {
        table.parse(row, i, node.machine.name, check_name);
      } else if (i == max_pods) {
        table.read_whole(row, i, node.machine.max_pods, kMostPodsOnANode);
      } else if (column.resource.empty() && !column.key.empty()) {
        const auto set = set_label(node.machine, join(split(lower(column.title), ' '), "_"), text);
        if (!set) table.problem(row, i, set.error().message);
      }
    }
    if (const auto admitted = admit(std::move(node)); !admitted)
      table.problem(row, table.name_column(), admitted.error().message);
  }
}

Result<> NodeReader::admit(NodeSpec node) {
  if (node.machine.name.empty()) return {};  // That has been reported.
  if (!names_.insert(node.machine.name).second)
    return invalid("there is already a node called {}", quote(node.machine.name));
  nodes_.push_back(std::move(node));
  return {};
}

Result<> set_label(Machine& machine, std::string_view key, std::string_view value) {
  const auto name = check_name(key);
  if (!name) return invalid("a label's name {}", name.error().message);
  if (key == "node" && value != machine.name) return invalid("the label \"node\" is always the node's name");
  if (value.size() > kLongestLabel)
    return invalid("a label's value is longer than the limit of {} bytes", kLongestLabel);
  if (key != "node") machine.set_label(*name, std::string(value));
  return {};
}

Result<std::string> parse_host(std::string_view text) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == ':';
  };
  if (std::ranges::all_of(text, allowed) && std::ranges::count(text, ':') != 1) return check_name(text);
  return invalid("{} is not a host name or an IP address; write it without a port", quote(text));
}

}  // namespace berth
