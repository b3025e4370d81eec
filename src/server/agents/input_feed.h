#pragma once

#include <map>
#include <set>

#include "model/protocol.h"
#include "server/auth/vault.h"
#include "server/state/committer.h"

namespace berth {

class Sessions;

/// Sends each node what its pods' templates read, and sends it again when it changes. It answers only from what is
/// stored, and only for the projects that have a pod with a template on the node.
class InputFeed {
 public:
  InputFeed(net::Loop& loop, Committer& committer, Vault& vault, Sessions& sessions)
      : committer_(committer), vault_(vault), sessions_(sessions), timer_(loop) {}

  /// Replaces what the node reads. An empty list forgets the node.
  void set_wants(const std::string& node, std::vector<InputKey> keys);
  /// After each commit, with the deployments whose healthy addresses may have changed.
  void on_commit(const std::set<std::string>& services);

 private:
  struct Subscription {
    /// None until it is first worked out.
    std::optional<Input> answer;
    /// An upper bound on the size of its encoding.
    std::size_t bytes = 0;
    std::set<std::string> nodes;
    /// The deployments that the answer comes from.
    std::set<std::string> sources;
  };

  void deliver_soon();
  void deliver();
  void refresh(const InputKey& key, Subscription& subscription);
  void send(const std::string& node);

  Committer& committer_;
  Vault& vault_;
  Sessions& sessions_;
  std::map<InputKey, Subscription> subscriptions_;
  std::map<std::string, std::vector<InputKey>> wants_;
  std::set<std::string> changed_deployments_;
  std::set<std::string> nodes_due_;
  std::uint64_t secrets_seen_ = 0;
  PermissionsByProject permissions_seen_;
  bool is_due_ = false;
  net::Timer timer_;
};

}  // namespace berth
