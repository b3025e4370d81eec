#include "placement/shortlist.h"

#include <algorithm>

namespace berth {
namespace {

constexpr auto kBeats = [](const Merit& a, const Merit& b) { return a.beats(b); };
constexpr auto kLoses = [](const Merit& a, const Merit& b) { return b.beats(a); };

}  // namespace

Shortlist::Shortlist(const Cells& cells, const NodeSet& nodes, std::size_t wanted)
    : wanted_(wanted), lists_(cells.size()) {
  if (cells.size() == 1) {
    lists_[0].size = static_cast<std::uint32_t>(nodes.blocks() * kBlock);
  } else {
    nodes.for_each([&](NodeId node) { ++lists_[cells.of(node)].size; });
  }
  std::uint32_t total = 0;
  for (List& list : lists_) {
    list.first = total;
    if (list.size > 0) ++occupied_cells_;
    total += static_cast<std::uint32_t>(std::min<std::size_t>(std::exchange(list.size, 0), 2 * wanted));
  }
  merits_.resize(total);
}

// A list is cut only at twice the wanted size, so that the cost for each offered node is constant on average.
void Shortlist::cut(List& list) {
  Merit* first = &merits_[list.first];
  std::nth_element(first, first + wanted_ - 1, first + list.size, kBeats);
  list.size = static_cast<std::uint32_t>(wanted_);
  if (list.bar == kNoBar) {
    list.bar = static_cast<std::uint32_t>(bars_.size());
    bars_.emplace_back();
  }
  bars_[list.bar] = first[wanted_ - 1];
  // Finding the lowest bar reads all of them, so it is done only once for every several cuts.
  if (bars_.size() < occupied_cells_ || (lowest_bar_ && 4 * ++cuts_ < occupied_cells_)) return;
  cuts_ = 0;
  lowest_bar_ = std::ranges::max(bars_, kBeats);
}

void Shortlist::close() {
  for (const List& list : lists_) {
    if (list.size > 1) std::make_heap(&merits_[list.first], &merits_[list.first] + list.size, kLoses);
  }
}

void Shortlist::replace_best(Cells::Id cell, const std::optional<Merit>& merit) {
  List& list = lists_[cell];
  Merit* heap = &merits_[list.first];
  // The hole goes down along the better children, and the new entry up from there: it mostly belongs near the bottom.
  const Merit entry = merit ? *merit : heap[--list.size];
  std::size_t hole = 0;
  for (std::size_t child = 1; child < list.size; child = 2 * hole + 1) {
    child += child + 1 < list.size && heap[child + 1].beats(heap[child]) ? 1 : 0;
    heap[hole] = heap[child];
    hole = child;
  }
  for (; hole > 0 && entry.beats(heap[(hole - 1) / 2]); hole = (hole - 1) / 2) heap[hole] = heap[(hole - 1) / 2];
  heap[hole] = entry;
  ran_short_ = ran_short_ || (list.bar != kNoBar && (list.size == 0 || bars_[list.bar].beats(*heap)));
}

void Shortlist::put_back(Cells::Id cell, const Merit& merit) {
  List& list = lists_[cell];
  Merit* heap = &merits_[list.first];
  heap[list.size] = merit;
  std::push_heap(heap, heap + ++list.size, kLoses);
}

}  // namespace berth
