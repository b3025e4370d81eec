#pragma once

#include <chrono>
#include <functional>
#include <list>

namespace berth::net {

/// A server's connections that have no request under way, oldest first. When there are too many, or descriptors run
/// out, the oldest is closed to make room for a new one.
class IdleConnections {
  struct Entry {
    std::chrono::steady_clock::time_point since;
    int descriptor;
    std::function<void()> evict;
  };

 public:
  /// Lists one connection as idle for as long as this lives.
  class Registration {
   public:
    /// `evict` must close the descriptor and destroy this object.
    Registration(IdleConnections& idle, int descriptor, std::function<void()> evict);
    ~Registration();
    Registration(const Registration&) = delete;
    Registration& operator=(const Registration&) = delete;

   private:
    IdleConnections& idle_;
    std::list<Entry>::iterator entry_;
  };

  explicit IdleConnections(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] bool is_full() const { return entries_.size() >= limit_; }
  /// Evicts the one that has waited longest. False if none has waited for as long as the grace.
  [[nodiscard]] bool evict(std::chrono::milliseconds grace);

 private:
  std::size_t limit_;
  std::list<Entry> entries_;
};

}  // namespace berth::net
