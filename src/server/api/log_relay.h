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
  LogRelay(net::Loop& loop, Ledger& ledger, Sessions& sessions) : loop_(loop), ledger_(ledger), sessions_(sessions) {}

  Result<> serve(const std::shared_ptr<net::Exchange>& exchange, const Call& call);
  /// An agent's answer. Only the node that was asked is believed.
  void take(const std::string& node, LogPage page);

 private:
  struct Reader {
    explicit Reader(net::Loop& loop) : timer(loop) {}

    std::string node;
    PodId pod = 0;
    LogQuery query;
    bool follows = false;
    /// Whether an answer is due.
    bool asking = false;
    int pages = 0;
    /// Until the first page has come; then the stream.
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
  Ledger& ledger_;
  Sessions& sessions_;
  std::uint64_t last_id_ = 0;
  /// By the id of the query that each asked last.
  std::map<std::uint64_t, Reader> readers_;
};

}  // namespace berth
