#pragma once

#include <memory>
#include <vector>

#include "net/http_server.h"
#include "server/api/route.h"

namespace berth {

/// The route `/events`. It sends the retained events and then each new one as it is stored, as server-sent events.
class EventFeed {
 public:
  EventFeed(net::Loop& loop, const ActivityLog& activity) : activity_(activity), keep_alive_(loop) { keep_alive(); }

  Result<> serve(net::Exchange& exchange, const Call& call);
  /// Logs and sends the events from that number on.
  void publish(std::uint64_t first);

 private:
  [[nodiscard]] std::string text_from(std::uint64_t first) const;
  void send(const std::string& text);
  void keep_alive();

  const ActivityLog& activity_;
  std::vector<std::shared_ptr<net::Stream>> readers_;
  net::Timer keep_alive_;
};

}  // namespace berth
