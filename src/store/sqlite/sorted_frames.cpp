#include "store/sqlite/sorted_frames.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace berth::sqlite {
namespace {

/// Small, since a merge holds a frame of nearly every commit at once.
constexpr std::size_t kFrameBytes = 32 << 10;

/// A frame that is being read.
struct Cursor {
  std::int64_t id = 0;
  std::string writes;
  std::string_view rest;
  frame::WriteView current;

  /// Returns false if what follows is no write.
  bool advance() {
    const auto next = frame::take_write(rest);
    if (next) current = *next;
    return next.has_value();
  }
};

bool comes_later(const std::unique_ptr<Cursor>& a, const std::unique_ptr<Cursor>& b) {
  const int order = a->current.key.compare(b->current.key);
  return order != 0 ? order > 0 : a->id < b->id;
}

}  // namespace

void FrameCutter::add(frame::WriteView write) {
  if (writes_.size() >= kFrameBytes) finish();
  is_sorted_ = is_sorted_ && (writes_.empty() || last_key_ < write.key);
  last_key_ = write.key;
  frame::append_write(writes_, write);
}

void FrameCutter::sort() {
  std::vector<frame::WriteView> list;
  for (std::string_view rest = writes_; const auto write = frame::take_write(rest);) list.push_back(*write);
  std::ranges::stable_sort(list, {}, &frame::WriteView::key);
  std::string sorted;
  sorted.reserve(writes_.size());
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (i + 1 == list.size() || list[i + 1].key != list[i].key) frame::append_write(sorted, list[i]);
  }
  writes_ = std::move(sorted);
}

void FrameCutter::finish() {
  if (!std::exchange(is_sorted_, true)) sort();
  std::string_view writes = writes_;
  SortedFrame made{std::string(frame::take_write(writes).value_or(frame::WriteView()).key), writes_.size()};
  frame::compress_onto(made.bytes, writes_, frame::Level::Quick);
  made.bytes.shrink_to_fit();
  writes_.clear();
  take_(std::move(made));
}

bool merge_frames(std::vector<ListedFrame> frames, const std::function<std::string(std::int64_t id)>& read,
                  const std::function<bool(frame::WriteView)>& visit) {
  std::ranges::sort(frames, {}, &ListedFrame::first_key);
  std::vector<std::unique_ptr<Cursor>> heap;
  std::optional<std::string> last_key;
  for (auto unopened = frames.begin(); unopened != frames.end() || !heap.empty();) {
    if (unopened != frames.end() && (heap.empty() || unopened->first_key <= heap.front()->current.key)) {
      const ListedFrame& listed = *unopened++;
      auto cursor = std::make_unique<Cursor>(Cursor{.id = listed.id});
      const std::string stored = read(cursor->id);
      if (std::string_view bytes = stored; !frame::take_frame(bytes, cursor->writes)) return false;
      cursor->rest = cursor->writes;
      if (cursor->rest.empty()) continue;
      if (!cursor->advance() || cursor->current.key != listed.first_key) return false;
      heap.push_back(std::move(cursor));
      std::ranges::push_heap(heap, comes_later);
      continue;
    }
    std::ranges::pop_heap(heap, comes_later);
    Cursor& first = *heap.back();
    if (last_key != first.current.key) {
      last_key = first.current.key;
      if (!visit(first.current)) return true;
    }
    if (first.rest.empty()) {
      heap.pop_back();
    } else if (first.advance()) {
      std::ranges::push_heap(heap, comes_later);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace berth::sqlite
