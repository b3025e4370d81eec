#pragma once

#include "agent/names/forwarding.h"
#include "agent/names/hosts_file.h"
#include "model/service_names.h"

namespace berth::agent {

/// What a node knows better than the server about one of its own pods.
struct LocalPod {
  bool healthy = false;
  /// By the pod's port: where its container listens, past the engine's own translation; or only its host port, with no
  /// address.
  std::map<int, Backend> ports;

  bool operator==(const LocalPod&) const = default;
};

/// The services that this node's pods reach by name. They are stored, so that the rules can be put back after a reboot
/// or a flush while the server is away.
class NodeNames {
 public:
  /// Fails, with the cause, where this process cannot give pods names.
  [[nodiscard]] static Result<> check_usable();

  /// `table` names its nftables table. Nothing is changed before the first `set_local_pods`.
  NodeNames(net::Loop& loop, fs::path file, std::string table, std::function<void()> on_change);
  ~NodeNames();

  /// Returns whether any pod's hosts may have changed. The rules are in force when it returns.
  bool take(NamesUpdate update);
  void set_local_pods(std::map<PodId, LocalPod> pods);

  /// For a pod of the deployment.
  [[nodiscard]] Hosts hosts_for(const std::string& deployment) const;
  [[nodiscard]] const std::string& problem() const { return forwarding_.problem(); }

 private:
  void forward();
  [[nodiscard]] std::optional<Backend> backend_for(const PortTarget& target, int port) const;
  void save();

  fs::path file_;
  Ipv4Range range_;
  std::map<std::string, NamedService> services_;
  std::map<std::string, std::vector<std::string>> uses_;
  std::optional<std::map<PodId, LocalPod>> local_;
  Forwarding forwarding_;
  bool save_due_ = false;
  net::Timer save_timer_;
};

}  // namespace berth::agent
