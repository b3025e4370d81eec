#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <optional>

#include "net/http_server.h"
#include "server/auth/keyring.h"

namespace berth {

/// Gets each request answered by whichever server leads, this one or another. If none does, it waits a few seconds for
/// one. It never sends a change twice.
class Forwarder {
 public:
  /// Answers the request if this server leads, and returns whether it did.
  using AnswerHere = std::function<bool(const std::shared_ptr<net::Exchange>&)>;

  Forwarder(net::Loop& loop, const Keyring& keyring, std::string own_host, AnswerHere answer_here)
      : loop_(loop), keyring_(keyring), own_host_(std::move(own_host)), answer_here_(std::move(answer_here)) {}

  void take(const std::shared_ptr<net::Exchange>& exchange);
  /// Sets the server to forward to; none if no other server leads. Requests in flight to the previous one are
  /// interrupted.
  void follow(const std::optional<net::Address>& leader);
  /// Why etcd cannot be reached; empty while it can.
  void set_etcd_error(const std::string& error);
  /// Why this server could not take the lead when it last tried; empty if it could.
  void set_takeover_error(std::string error) { takeover_error_ = std::move(error); }

 private:
  using Steady = std::chrono::steady_clock;

  struct Forwarding {
    explicit Forwarding(net::Loop& loop) : timer(loop) {}

    /// Null once the request is answered, or has become a stream or a tunnel.
    std::shared_ptr<net::Exchange> exchange;
    Steady::time_point arrived = Steady::now();
    net::Timer timer;
    std::unique_ptr<net::Pending> call;
    /// Whether `call` carries a change, which the leader may have made.
    bool may_have_changed = false;
    std::shared_ptr<net::Stream> stream;
    /// The two ends of the tunnel for an agent's WebSocket.
    std::shared_ptr<net::WebSocket> agent;
    std::shared_ptr<net::WebSocket> leader;
  };
  using Handle = std::list<Forwarding>::iterator;

  [[nodiscard]] net::Request request_for_leader(const net::Exchange& exchange) const;
  void attempt(Handle forwarding);
  [[nodiscard]] std::string why_no_leader() const;
  void retry(Handle forwarding);
  void probe_then_send(Handle forwarding);
  void send(Handle forwarding);
  void tunnel(Handle forwarding);
  void interrupt(Handle forwarding, const std::string& why);
  void finish(Handle forwarding, net::Response response);

  net::Loop& loop_;
  const Keyring& keyring_;
  std::string own_host_;
  AnswerHere answer_here_;
  std::optional<net::Address> leader_;
  std::string takeover_error_;
  std::string etcd_error_;
  Steady::time_point etcd_failing_since_;
  std::list<Forwarding> forwardings_;
};

}  // namespace berth
