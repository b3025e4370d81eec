#include "formats/spec/read_nodes.h"

#include <algorithm>

#include "formats/document/csv_table.h"
#include "formats/keys/node_keys.h"
#include "formats/spec/listed_node.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

const Value& node_list(const Value& root) { return root.is_map() && !root["name"] ? root["nodes"] : root; }

/// Checks the map around a `nodes` list. It has no other key to misspell, so an anchor's key need not start with `x-`.
void check_wrapper(Reader& in, const Value& root) {
  if (!root["nodes"] || !std::ranges::all_of(root.children(), [](const Value& member) {
        return member.anchored || member.key == "nodes";
      }))
    in.map(root, {"nodes"});
}

/// The columns of the name, the CPU and the memory. Reports any that is missing.
std::vector<std::size_t> required_columns(Reader& in, const CsvTable& table) {
  const auto& columns = table.columns();
  std::vector<std::size_t> required{table.name_column()};
  for (const auto& [needed, titles] :
       {std::pair("cpu", "cpu or cpu_milli"), std::pair("memory", "memory or memory_mib")}) {
    const auto found = std::ranges::find(columns, needed, &CsvTable::Column::resource);
    if (found == columns.end()) {
      in.problem_at(table.header_offset(), "header",
                    fmt::format("no column gives the nodes' {}; call one {}", needed, titles));
    } else {
      required.push_back(found - columns.begin());
    }
  }
  return required;
}

Result<double> parse_price(std::string_view text) {
  const std::optional<double> price = to_number(text);
  if (price && *price > 0 && *price < 1e15) return *price;
  return invalid("{} is not a price; write a number above 0, such as 0.096, with no currency", quote(text));
}

}  // namespace

Result<std::vector<MachineType>> NodeReader::read_types(Source source) {
  const std::string name = source.name;
  NodeReader reader;
  const std::map<std::string, double>& prices = reader.prices_.emplace();
  if (const Result<> read = reader.add(std::move(source)); !read) return propagate(read);
  if (reader.nodes_.empty()) return invalid("{}: has no machine type", name);
  if (reader.nodes_.size() > kMostMachineTypes) return invalid("{}: more than the limit of 1,000 machine types", name);
  std::vector<MachineType> types;
  types.reserve(reader.nodes_.size());
  for (const NodeSpec& node : reader.nodes_) types.push_back({node.machine, prices.at(node.machine.name)});
  return types;
}

Result<> NodeReader::add(Source source) {
  const Format format = source.format = source.resolved_format();
  return parse(std::move(source)).and_then([&](const Document& document) { return add(document, format); });
}

Result<> NodeReader::add(const Document& document, Format format) {
  Reader in(document);
  if (format == Format::CSV) {
    add_table(in);
    return in.result();
  }
  // Every document is counted first, so that a file over the limit is refused before any node is made.
  for (const Value& root : document.roots()) {
    if (!count(in, node_list(root))) return in.result();
  }
  for (const Value& root : document.roots()) {
    const Value& list = node_list(root);
    if (&list != &root) check_wrapper(in, root);
    add_counted(in, list);
  }
  return in.result();
}

void NodeReader::add(Reader& in, const Value& list) {
  if (count(in, list)) add_counted(in, list);
}

bool NodeReader::count(Reader& in, const Value& list) {
  for (const Value& entry : list.is_list() ? list.children() : std::span(&list, list ? 1 : 0)) {
    if (const auto within = totals_.add(entry); !within) {
      in.problem(entry, within.error().message);
      return false;
    }
  }
  return true;
}

void NodeReader::reserve() {
  if (!nodes_.empty()) return;
  nodes_.reserve(totals_.nodes());
  names_.reserve(totals_.nodes());
}

void NodeReader::add_counted(Reader& in, const Value& list) {
  reserve();

  for (const Value& value : in.items(list)) {
    NodeSpec node;
    const bool is_listed = value["capacity"] && value["takes_pods"];
    if (is_listed ? !read_listed_node(in, value, node) : !keys::node_keys().read(in, value, node)) continue;
    if (prices_) in.parse(in.required(value, "price"), (*prices_)[node.machine.name], parse_price);
    if (prices_ && value["count"]) in.problem(value["count"], "a machine type has none; any number may be bought");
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
  CsvTable table =
      prices_ ? CsvTable(in, {"name", "type", "instance_type"}) : CsvTable(in, {"name", "sn", "node", "hostname"});
  if (!table.has_header()) return;
  if (const auto within = totals_.add_table(table.rows().size(), table.columns().size()); !within)
    return in.problem_at(0, "rows", within.error().message);
  reserve();
  const auto& columns = table.columns();
  const auto required = required_columns(in, table);
  const auto max_pods = table.find("max_pods");
  const auto price = prices_ ? table.find("price") : std::nullopt;
  if (prices_ && !price)
    return in.problem_at(table.header_offset(), "header", "no column gives the prices; call one price");
  std::vector<std::string> labels;
  labels.reserve(columns.size());
  for (const CsvTable::Column& column : columns) labels.push_back(join(split(lower(column.title), ' '), "_"));

  for (const Value& row : table.rows()) {
    if (!table.check_width(row)) continue;
    NodeSpec node;
    for (const std::size_t i : required) table.require(row, i);
    table.read_resources(row, node.machine.capacity);
    for (std::size_t i = 0; i < row.size; ++i) {
      const std::string_view text = CsvTable::cell(row, i);
      if (text.empty() || i == price) continue;
      const CsvTable::Column& column = columns[i];
      if (i == table.name_column()) {
        table.parse(row, i, node.machine.name, check_name);
      } else if (i == max_pods) {
        table.read_whole(row, i, node.machine.max_pods, kMostPodsOnANode);
      } else if (column.resource.empty() && !column.key.empty()) {
        const auto set = set_label(node.machine, labels[i], text);
        if (!set) table.problem(row, i, set.error().message);
      }
    }
    if (price && prices_) {
      table.require(row, *price);
      table.parse(row, *price, (*prices_)[node.machine.name],
                  [&](std::string_view text) { return table.plain(text).and_then(parse_price); });
    }
    if (const auto admitted = admit(std::move(node)); !admitted)
      table.problem(row, table.name_column(), admitted.error().message);
  }
}

Result<> NodeReader::admit(NodeSpec node) {
  if (node.machine.name.empty()) return {};  // The missing or bad name is already reported.
  if (!names_.insert(node.machine.name).second)
    return invalid("there is already a node called {}; rename one, or take it out", quote(node.machine.name));
  nodes_.push_back(std::move(node));
  return {};
}

}  // namespace berth
