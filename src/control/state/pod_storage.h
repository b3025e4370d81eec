#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "model/pod.h"

namespace berth {

/// Pods by id, each at a fixed address. Pods that are made together have neighbouring ids and are mostly read together,
/// so both they and the pointers to them lie side by side in memory.
class PodStorage {
 public:
  /// Null where there is none.
  [[nodiscard]] Pod* find(PodId id) const {
    const auto page = pages_.find(id / kPageSize);
    return page == pages_.end() ? nullptr : page->second->pods[id % kPageSize];
  }

  /// The id must be new.
  Pod& add(Pod&& pod) {
    if (vacant_.empty()) {
      Chunk& chunk = *chunks_.emplace_back(std::make_unique<Chunk>());
      for (Pod& slot : std::views::reverse(chunk)) vacant_.push_back(&slot);
    }
    std::unique_ptr<Page>& page = pages_[pod.id / kPageSize];
    if (!page) page = std::make_unique<Page>();
    ++page->count;
    Pod& slot = *(page->pods[pod.id % kPageSize] = vacant_.back());
    vacant_.pop_back();
    return slot = std::move(pod);
  }

  void erase(PodId id) {
    Page& page = *pages_.at(id / kPageSize);
    Pod* slot = vacant_.emplace_back(std::exchange(page.pods[id % kPageSize], nullptr));
    std::ignore = std::exchange(*slot, {});  // Assigning alone would keep its strings' memory.
    if (--page.count == 0) pages_.erase(id / kPageSize);
  }

 private:
  static constexpr std::size_t kPageSize = 32;
  struct Page {
    std::array<Pod*, kPageSize> pods{};
    int count = 0;
  };
  using Chunk = std::array<Pod, kPageSize>;

  boost::unordered_flat_map<PodId, std::unique_ptr<Page>> pages_;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<Pod*> vacant_;
};

}  // namespace berth
