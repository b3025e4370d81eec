#pragma once

#include "server/leadership/forwarder.h"
#include "server/leadership/leader.h"
#include "store/etcd/election.h"

namespace berth {

/// One of the servers that share etcd. It stands for election, makes a Leader when it wins, and otherwise forwards
/// requests to the server that leads.
class Candidate {
 public:
  /// `address` is where the other servers reach this one.
  Candidate(net::Loop& loop, ServerOptions options, Keyring& keyring, const net::Address& address, std::string host);

  void handle(const std::shared_ptr<net::Exchange>& exchange) { forwarder_.take(exchange); }

 private:
  /// Acts on a change in the election's state.
  void on_election_change();
  Result<> take_over(const std::shared_ptr<etcd::Term>& term);
  bool answer_here(const std::shared_ptr<net::Exchange>& exchange);

  net::Loop& loop_;
  ServerOptions options_;
  Keyring& keyring_;
  std::string host_;
  Servers servers_;
  etcd::ElectionState state_;
  std::unique_ptr<Leader> leader_;
  Forwarder forwarder_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
  /// Last, so that its thread ends first.
  etcd::Election election_;
};

}  // namespace berth
