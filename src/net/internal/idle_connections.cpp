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

IdleConnections::Registration::Registration(IdleConnections& idle, int descriptor, std::function<void()> evict)
    : idle_(idle), entry_(idle.entries_.insert(idle.entries_.end(), {Clock::now(), descriptor, std::move(evict)})) {}

IdleConnections::Registration::~Registration() { idle_.entries_.erase(entry_); }

bool IdleConnections::evict(std::chrono::milliseconds grace) {
  const Clock::time_point latest = Clock::now() - grace;
  int passed_over = 0;
  for (Entry& entry : entries_) {
    if (entry.since > latest || passed_over++ == kMostPassedOver) break;
    if (has_unread_input(entry.descriptor)) continue;  // It is not idle: the server has yet to read its request.
    const auto evict_it = std::move(entry.evict);
    evict_it();
    return true;
  }
  return false;
}

}  // namespace berth::net
