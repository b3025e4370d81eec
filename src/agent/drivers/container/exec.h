#pragma once

#include "agent/drivers/container/engine.h"

namespace berth::agent {

/// A command inside a running container. Its outcome is `Lost` if the engine did not report a result. Destroying it
/// kills what is left of a command that has not ended in time. The API has no way to do that, so it works only where
/// the agent can see and signal the container's processes.
class Exec final : public net::Pending {
 public:
  Exec(const Engine& engine, api::Container container, const Launch& launch, OnEnd on_end);
  ~Exec() override;

 private:
  void start(const Reply& created);
  void inspect(bool overdue);
  void finish(Outcome outcome, std::string reason = "");

  const Engine& engine_;
  api::Container container_;
  Duration time_limit_;
  std::string written_program_;
  /// A variable that only this command has, by which its processes are found even after their parents have gone.
  std::string mark_;
  OnEnd on_end_;
  std::string id_;
  /// Known only once the command is overdue.
  int pid_ = 0;
  bool may_be_running_ = false;
  net::Timer timer_;
  std::unique_ptr<net::Pending> call_;
  std::unique_ptr<net::Pending> output_;
};

}  // namespace berth::agent
