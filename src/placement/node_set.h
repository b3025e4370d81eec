#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace berth {

/// A node's position in the columns of a fleet.
using NodeId = std::uint32_t;
constexpr NodeId kNoNode = UINT32_MAX;

/// Nodes are scored this many at a time, which is one word of a NodeSet.
constexpr std::size_t kBlock = 64;

/// Calls `visit` with the position of each bit that is set, lowest first.
template <class Visit>
void for_each_bit(std::uint64_t word, Visit visit) {
  for (; word != 0; word &= word - 1) visit(static_cast<unsigned>(std::countr_zero(word)));
}

/// One bit for each node. It grows as nodes are added.
class NodeSet {
 public:
  /// Those of the first `count` nodes that pass the test.
  template <class Test>
  [[nodiscard]] static NodeSet where(NodeId count, Test test) {
    NodeSet nodes;
    for (NodeId first = 0; first < count; first += kBlock) {
      std::uint64_t bits = 0;
      for (NodeId node = std::min<NodeId>(count, first + kBlock); node-- > first;)
        bits = 2 * bits + (test(node) ? 1 : 0);
      nodes.words_.push_back(bits);
    }
    return nodes;
  }

  /// Adds the next block of nodes.
  void append_block(std::uint64_t bits) { words_.push_back(bits); }

  /// Two sets of the same nodes may differ, if one has held higher nodes.
  bool operator==(const NodeSet&) const = default;

  [[nodiscard]] std::size_t blocks() const { return words_.size(); }
  [[nodiscard]] std::uint64_t word(std::size_t block) const { return block < words_.size() ? words_[block] : 0; }
  [[nodiscard]] bool has(NodeId node) const { return ((word(node / kBlock) >> (node % kBlock)) & 1) != 0; }

  void set(NodeId node, bool member = true) {
    if (node / kBlock >= words_.size()) {
      if (!member) return;
      words_.resize(node / kBlock + 1);
    }
    std::uint64_t& bits = words_[node / kBlock];
    bits = (bits & ~(std::uint64_t{1} << (node % kBlock))) | (static_cast<std::uint64_t>(member) << (node % kBlock));
  }

  void keep(const NodeSet& other) {
    if (other.words_.size() < words_.size()) words_.resize(other.words_.size());
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
  }

  void add(const NodeSet& other) {
    if (other.words_.size() > words_.size()) words_.resize(other.words_.size());
    for (std::size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  }

  void drop(const NodeSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.word(i);
  }

  [[nodiscard]] std::size_t count() const {
    std::size_t total = 0;
    for (const std::uint64_t bits : words_) total += std::popcount(bits);
    return total;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t block = 0; block < words_.size(); ++block) {
      for_each_bit(words_[block], [&](unsigned bit) { visit(static_cast<NodeId>(block * kBlock + bit)); });
    }
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace berth
