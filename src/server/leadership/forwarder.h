#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <optional>

#include "net/http_server.h"
#include "server/auth/keyring.h"

namespace berth {

/// Gets each request answered by whichever server leads. It waits a while for there to be one, and never sends a change
/// twice.
class Forwarder {
 public:
  /// Answers the request if this server leads, and returns whether it did.
  using AnswerHere = std::function<bool(const std::shared_ptr<net::Exchange>&)>;

  Forwarder(net::Loop& loop, const Keyring& keyring, std::string own_host, AnswerHere answer_here)
      : loop_(loop), keyring_(keyring), own_host_(std::move(own_host)), answer_here_(std::move(answer_here)) {}

  void take(const std::shared_ptr<net::Exchange>& exchange);
  /// None where no other server leads. What was on its way to the one before is given up.
  void follow(const std::optional<net::Address>& leader);
  /// Why etcd cannot be reached; empty while it can.
  void note_trouble(const std::string& trouble);
  /// Why this server could not take the lead when it last tried; empty if it could.
  void note_failure(std::string failure) { failure_ = std::move(failure); }

 private:
  using Steady = std::chrono::steady_clock;

  struct Passage {
    explicit Passage(net::Loop& loop) : timer(loop) {}

    /// Until it is answered, or has become a stream or a tunnel.
    std::shared_ptr<net::Exchange> exchange;
    Steady::time_point arrived = Steady::now();
    net::Timer timer;
    std::unique_ptr<net::Pending> call;
    /// Whether `call` carries a change, which the leader may have made.
    bool at_stake = false;
    std::shared_ptr<net::Stream> stream;
    std::shared_ptr<net::WebSocket> agent;
    std::shared_ptr<net::WebSocket> leader;
  };
  using Ticket = std::list<Passage>::iterator;

  [[nodiscard]] net::Request onward(const net::Exchange& exchange) const;
  void attempt(Ticket passage);
  [[nodiscard]] std::string why_no_leader() const;
  void retry(Ticket passage);
  void knock(Ticket passage);
  void send(Ticket passage);
  void tunnel(Ticket passage);
  void interrupt(Ticket passage, const std::string& why);
  void finish(Ticket passage, net::Response response);

  net::Loop& loop_;
  const Keyring& keyring_;
  std::string own_host_;
  AnswerHere answer_here_;
  std::optional<net::Address> leader_;
  std::string failure_;
  std::string trouble_;
  Steady::time_point troubled_since_;
  std::list<Passage> passages_;
};

}  // namespace berth
