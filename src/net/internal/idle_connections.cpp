#include "net/internal/idle_connections.h"

#include <sys/ioctl.h>

namespace berth::net {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMostPassedOver = 16;

bool has_unread_input(int descriptor) {
  int bytes = 0;
  return ioctl(descriptor, FIONREAD, &bytes) == 0 && bytes > 0;
}

}  // namespace

WaitingRoom::Seat::Seat(WaitingRoom& room, int descriptor, std::function<void()> evict)
    : room_(room), entry_(room.entries_.insert(room.entries_.end(), {Clock::now(), descriptor, std::move(evict)})) {}

WaitingRoom::Seat::~Seat() { room_.entries_.erase(entry_); }

bool WaitingRoom::evict(std::chrono::milliseconds grace) {
  const Clock::time_point latest = Clock::now() - grace;
  int passed_over = 0;
  for (Entry& entry : entries_) {
    if (entry.since > latest || passed_over++ == kMostPassedOver) break;
    if (has_unread_input(entry.descriptor)) continue;  // It is waiting for the server.
    const auto evict_it = std::move(entry.evict);
    evict_it();
    return true;
  }
  return false;
}

}  // namespace berth::net
