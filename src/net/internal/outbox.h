#pragma once

#include <list>
#include <string>

#include "net/internal/transport.h"

namespace berth::net {

/// A queue of texts to be written. Adding one moves none of the others, so a write in progress stays valid.
class Outbox {
 public:
  void add(std::string text) {
    size_ += text.size();
    if (!text.empty()) texts_.push_back(std::move(text));
  }

  [[nodiscard]] Transport::Pieces next() const {
    Transport::Pieces pieces;
    for (auto text = texts_.begin(); text != texts_.end() && pieces.size() < Transport::Pieces::capacity(); ++text) {
      pieces.push_back(asio::buffer(*text) + (pieces.empty() ? written_ : 0));
    }
    return pieces;
  }

  /// Drops the bytes that were written. Returns whether that finished a text.
  bool consume(std::size_t bytes) {
    size_ -= bytes;
    written_ += bytes;
    const std::size_t before = texts_.size();
    for (; !texts_.empty() && written_ >= texts_.front().size(); texts_.pop_front()) written_ -= texts_.front().size();
    return texts_.size() < before;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// The bytes behind the text that is being written.
  [[nodiscard]] std::size_t queued() const { return empty() ? 0 : size_ + written_ - texts_.front().size(); }

 private:
  std::list<std::string> texts_;
  /// How much of the first text has been written.
  std::size_t written_ = 0;
  std::size_t size_ = 0;
};

}  // namespace berth::net
