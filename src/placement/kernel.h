#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

namespace berth {

/// A column with an entry for every node, padded to whole blocks, and the request's amount that goes with it.
struct Term {
  const double* column;
  double amount;
};

/// Everything that a kernel needs to score one request, and test it for room, on the nodes of a fleet.
struct Probe {
  /// A node's score is `base`, less `column * amount` for each of `costs` in turn.
  const double* base = nullptr;
  std::vector<Term> costs;
  /// A node has room where `column >= amount` for each of these.
  std::vector<Term> needs;
  /// Breaks ties in score: lower is better.
  const double* order = nullptr;
  /// Keeps `base` alive, where the fleet might otherwise drop it.
  std::shared_ptr<const void> owner{};

  [[nodiscard]] double score(std::size_t node) const;
};

/// A threshold: a node that does not beat it cannot be among the best. The default lets every node through.
struct Bar {
  double score = -std::numeric_limits<double>::infinity();
  double order = 0;

  [[nodiscard]] bool beaten_by(double other_score, double other_order) const {
    return other_score > score || (other_score == score && other_order < order);
  }
};

/// The arithmetic over one block of nodes. Every kernel gives the same bits.
struct Kernel {
  std::string_view name;
  /// Writes the scores of the block that starts at node `first`. Returns a bit for each node that has room and beats
  /// the bar.
  std::uint64_t (*score_block)(const Probe& probe, std::size_t first, Bar bar, double* scores);
  /// The least and the greatest of a block's entries.
  double (*least)(const double* block);
  double (*greatest)(const double* block);

  /// The widest instruction set that this processor has.
  [[nodiscard]] static Kernel vector();
  [[nodiscard]] static Kernel scalar();
};

}  // namespace berth
