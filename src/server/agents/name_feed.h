#pragma once

#include <map>
#include <set>

#include "model/protocol.h"
#include "server/state/committer.h"

namespace berth {

class Sessions;

/// Sends each node the services that its pods can reach by name, and then only those of them that change. It also
/// holds back the order to stop a pod until the nodes have stopped forwarding to it.
class NameFeed {
 public:
  NameFeed(net::Loop& loop, Committer& committer, Sessions& sessions)
      : committer_(committer), sessions_(sessions), timer_(loop) {}

  /// After each commit and before its assignments, with the deployments whose healthy addresses may have changed.
  void on_commit(const std::set<std::string>& changed);
  /// Before each assignment of the node, so that a pod's names are there when it starts.
  void follow_pods_of(const NodeEntry& node);
  /// Whether the node's assignment must wait. It is queued again once it need not.
  [[nodiscard]] bool holds_back(const std::string& node) const { return holds_.contains(node); }
  void on_applied(const std::string& node, std::uint64_t sequence);
  /// The node's connection has ended.
  void forget(const std::string& node);

 private:
  using Steady = std::chrono::steady_clock;
  /// `project/` for all of a project's services, or one service's key.
  using Scopes = std::set<std::string>;

  struct Subscriber {
    Scopes scopes;
    std::map<std::string, std::vector<std::string>> uses;
    Ipv4Range range;
    std::uint64_t sent = 0;
    std::uint64_t applied = 0;
  };
  struct Hold {
    /// The update that each node has yet to apply.
    std::map<std::string, std::uint64_t> awaited;
    Steady::time_point deadline;
  };

  [[nodiscard]] std::set<std::string> subscribers_of(const std::string& key) const;
  /// The keys of the services that the scopes take in.
  [[nodiscard]] std::set<std::string> services_in(const Scopes& scopes) const;
  /// The nodes of the pods that the service no longer leads to, and that are about to be signalled.
  [[nodiscard]] std::set<std::string> nodes_of_leaving_pods(const NamedService& before,
                                                            const NamedService& after) const;
  void set_scopes(const std::string& node, Scopes scopes);
  void send(const std::string& node, NamesUpdate update);
  void release_holds();

  Committer& committer_;
  Sessions& sessions_;
  std::map<std::string, Subscriber> subscribers_;
  std::map<std::string, std::set<std::string>> nodes_by_scope_;
  /// Each service as its subscribers have it. An entry may outlast them, until the service next changes.
  std::map<std::string, NamedService> known_;
  std::map<std::string, Hold> holds_;
  bool release_due_ = false;
  net::Timer timer_;
};

}  // namespace berth
