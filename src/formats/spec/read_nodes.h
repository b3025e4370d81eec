#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <string>
#include <vector>

#include "formats/document/reader.h"
#include "formats/document/source.h"
#include "formats/keys/node_values.h"
#include "formats/spec/node_totals.h"
#include "model/machine_type.h"

namespace berth {

/// Gathers nodes, and refuses a name that is given twice.
class NodeReader {
 public:
  /// Reads a file of machine types: nodes that each have a `price`.
  [[nodiscard]] static Result<std::vector<MachineType>> read_types(Source source);

  /// YAML, JSON or CSV. Fails with all the file's problems.
  Result<> add(Source source);
  Result<> add(const Document& document, Format format);
  /// A list of nodes inside another document.
  void add(Reader& in, const Value& list);

  [[nodiscard]] std::vector<NodeSpec>& nodes() { return nodes_; }

 private:
  /// Adds the list to the totals. Reports the entry that passes a limit, and returns false.
  bool count(Reader& in, const Value& list);
  void add_counted(Reader& in, const Value& list);
  void reserve();
  void add_table(Reader& in);
  Result<> admit(NodeSpec node);

  /// By name. Unset unless types are being read.
  std::optional<std::map<std::string, double>> prices_;
  NodeTotals totals_;
  std::vector<NodeSpec> nodes_;
  boost::unordered_flat_set<std::string, std::hash<std::string>> names_;
};

}  // namespace berth
