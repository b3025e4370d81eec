#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "formats/spec/read_nodes.h"
#include "formats/spec/read_specs.h"

// Readers for input that a test expects to be good. They throw the reader's message where it is not.
namespace berth {

inline std::vector<NodeSpec> nodes_in(Source source) {
  NodeReader reader;
  if (const auto read = reader.add(std::move(source)); !read) throw std::invalid_argument(read.error().message);
  return reader.nodes();
}

inline std::vector<Spec> specs_in(Source source) {
  SpecReader reader(Purpose::Plan);
  if (const auto read = reader.add(std::move(source)); !read) throw std::invalid_argument(read.error().message);
  return reader.specs();
}

}  // namespace berth
