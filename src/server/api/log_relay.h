#pragma once

#include <map>
#include <memory>

#include "net/http_server.h"
#include "server/agents/sessions.h"
#include "server/api/route.h"

namespace berth {

/// The route `/pods/ID/logs`. It asks the pod's agent for one page at a time, so a slow reader holds nothing up.
class LogRelay {
 public:
  LogRelay(net::Loop& loop, Committer& committer, Sessions& sessions)
      : loop_(loop), committer_(committer), sessions_(sessions) {}

  Result<> serve(const std::shared_ptr<net::Exchange>& exchange, const Call& call);
  /// Takes an agent's answer to a query. It is ignored unless it comes from the node that was asked.
  void take(const std::string& node, LogPage page);

 private:
  struct Reader {
    explicit Reader(net::Loop& loop) : timer(loop) {}

    std::string node;
    PodId pod = 0;
    LogQuery query;
    bool follows = false;
    /// Whether a query has been sent and not yet answered.
    bool asking = false;
    int pages = 0;
    /// The request waits in `exchange` until the first page comes, when `open` turns it into `stream`.
    std::shared_ptr<net::Exchange> exchange;
    std::function<std::shared_ptr<net::Stream>()> open;
    std::shared_ptr<net::Stream> stream;
    net::Timer timer;
  };

  void ask(Reader& reader);
  void ask_after(Reader& reader, Duration delay);
  void on_silence(Reader& reader, std::string_view what);
  void give_up(Reader& reader, const Error& error);
  [[nodiscard]] bool is_active(PodId pod) const;

  net::Loop& loop_;
  Committer& committer_;
  Sessions& sessions_;
  std::uint64_t last_id_ = 0;
  /// Keyed by the id of each reader's latest query.
  std::map<std::uint64_t, Reader> readers_;
};

}  // namespace berth
