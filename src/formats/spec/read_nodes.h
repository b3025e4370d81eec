#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <string>
#include <vector>

#include "formats/document/reader.h"
#include "formats/document/source.h"
#include "model/node.h"

namespace berth {

constexpr int kMostPodsOnANode = 10'000'000;

/// Gathers nodes, and refuses a name that is given twice.
class NodeReader {
 public:
  /// YAML, JSON or CSV. Fails with all the file's problems.
  Result<> add(Source source);
  /// A list of nodes inside another document.
  void add(Reader& in, const Value& list);

  [[nodiscard]] std::vector<NodeSpec>& nodes() { return nodes_; }

 private:
  void add_table(Reader& in);
  Result<> admit(NodeSpec node);

  std::vector<NodeSpec> nodes_;
  boost::unordered_flat_set<std::string, std::hash<std::string>> names_;
};

/// Checks a label and sets it. `datacenter` and `pool` set those members.
Result<> set_label(Machine& machine, std::string_view key, std::string_view value);

/// A host name or an IP address, without a port.
[[nodiscard]] Result<std::string> parse_host(std::string_view text);

}  // namespace berth
