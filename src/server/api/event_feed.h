#pragma once

#include <memory>
#include <vector>

#include "net/http_server.h"
#include "server/api/route.h"

namespace berth {

/// The route `/events`: those that are kept, then new ones as they are stored, as server-sent events.
class EventFeed {
 public:
  EventFeed(net::Loop& loop, const Chronicle& chronicle) : chronicle_(chronicle), keep_alive_(loop) { keep_alive(); }

  Result<> serve(net::Exchange& exchange, const Call& call);
  /// Logs and sends the events from that number on.
  void publish(std::uint64_t first);

 private:
  [[nodiscard]] std::string text_from(std::uint64_t first) const;
  void send(const std::string& text);
  void keep_alive();

  const Chronicle& chronicle_;
  std::vector<std::shared_ptr<net::Stream>> readers_;
  net::Timer keep_alive_;
};

}  // namespace berth
