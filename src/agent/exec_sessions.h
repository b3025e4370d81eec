#pragma once

#include <functional>
#include <map>
#include <memory>

#include "agent/pod/reconciler.h"
#include "model/exec.h"

namespace berth::agent {

/// The commands that users are running in this node's pods. Destroying it kills them.
class ExecSessions {
 public:
  ExecSessions(const Reconciler& node, std::function<void(ExecMessage)> send) : node_(node), send_(std::move(send)) {}

  void take(const ExecMessage& message);

 private:
  struct Session {
    std::unique_ptr<AttachedCommand> command;
    /// The bytes of output that the client has yet to take.
    std::size_t in_flight = 0;
  };

  [[nodiscard]] Result<> start(std::uint64_t id, PodId pod, const ExecRequest& request);
  void send_output(std::uint64_t id, std::string ExecMessage::*stream, std::string_view bytes);

  const Reconciler& node_;
  std::function<void(ExecMessage)> send_;
  std::map<std::uint64_t, Session> sessions_;
};

}  // namespace berth::agent
