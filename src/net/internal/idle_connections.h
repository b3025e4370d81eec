#pragma once

#include <chrono>
#include <functional>
#include <list>

namespace berth::net {

/// A server's connections that have no request under way, by how long they have waited. They give way to newcomers.
class WaitingRoom {
  struct Entry {
    std::chrono::steady_clock::time_point since;
    int descriptor;
    std::function<void()> evict;
  };

 public:
  /// A place in the room, for as long as it lives.
  class Seat {
   public:
    /// `evict` must close the descriptor and destroy the seat.
    Seat(WaitingRoom& room, int descriptor, std::function<void()> evict);
    ~Seat();
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;

   private:
    WaitingRoom& room_;
    std::list<Entry>::iterator entry_;
  };

  explicit WaitingRoom(std::size_t seats) : seats_(seats) {}

  [[nodiscard]] bool is_full() const { return entries_.size() >= seats_; }
  /// Evicts the one that has waited longest. False if none has waited for as long as the grace.
  [[nodiscard]] bool evict(std::chrono::milliseconds grace);

 private:
  std::size_t seats_;
  std::list<Entry> entries_;
};

}  // namespace berth::net
