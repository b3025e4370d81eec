#pragma once

#include <map>
#include <memory>
#include <vector>

#include "net/http_server.h"
#include "server/api/route.h"

namespace berth {

/// Such a request needs only the log of what is stored. So it waits for no commit, and interrupts long work.
[[nodiscard]] bool reads_events(const net::Request& request);

/// The events that a reader asks for. A member that is empty allows any.
struct EventFilter {
  /// `project/name`, or a name in any project.
  std::string deployment;
  std::string pod;
  std::string node;
  /// A deployment, a pod or a node.
  std::string about;
  /// With this, only events about its deployments are allowed.
  std::string project;

  [[nodiscard]] bool allows(const Event& event) const;
  auto operator<=>(const EventFilter&) const = default;
};

/// The route `/events`. It sends the retained events and then each new one as it is stored, as server-sent events.
class EventFeed {
 public:
  EventFeed(net::Loop& loop, const ActivityLog& activity, SlicedReplies& replies)
      : activity_(activity), replies_(replies), keep_alive_(loop) {
    keep_alive();
  }

  Result<> serve(const std::shared_ptr<net::Exchange>& exchange, Call& call);
  /// Logs and sends the events from that number on.
  void publish(std::uint64_t first);

 private:
  using Numbers = std::vector<std::uint64_t>;

  /// The last `most` of them.
  [[nodiscard]] Numbers numbers_from(std::uint64_t first, const EventFilter& filter, std::size_t most = SIZE_MAX) const;
  [[nodiscard]] std::string text_of(const Numbers& numbers) const;
  void drop_closed_readers();
  void keep_alive();

  const ActivityLog& activity_;
  SlicedReplies& replies_;
  /// By filter, so that the text for each is made once.
  std::map<EventFilter, std::vector<std::shared_ptr<net::Stream>>> readers_;
  net::Timer keep_alive_;
};

}  // namespace berth
