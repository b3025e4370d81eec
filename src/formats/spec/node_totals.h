#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <cstddef>
#include <string>

#include "formats/document/document.h"
#include "model/result.h"

namespace berth {

/// Adds up what nodes will take before they are made, since `count` lets a small file ask for any amount of memory.
/// Each `add` fails once a limit is passed.
class NodeTotals {
 public:
  /// One entry of a list of nodes.
  Result<> add(const Value& entry);
  /// The rows of a CSV file, whose cells and text are limited by the file's own limits.
  Result<> add_table(std::size_t rows, std::size_t columns);
  [[nodiscard]] std::size_t nodes() const { return nodes_; }

 private:
  using Names = boost::unordered_flat_set<std::string, std::hash<std::string>>;

  [[nodiscard]] Result<> check() const;

  std::size_t nodes_ = 0;
  std::size_t labels_ = 0;
  std::size_t text_bytes_ = 0;
  std::size_t table_columns_ = 0;
  Names label_names_;
  Names resource_names_;
};

}  // namespace berth
