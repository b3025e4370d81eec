#pragma once

#include "agent/drivers/container/engine.h"

namespace berth::agent {

/// A command inside a running container. Its outcome is `Lost` if the engine did not report a result. The API has no
/// way to kill a command, so it may outlive this object.
class Exec final : public net::Pending {
 public:
  Exec(const Engine& engine, const std::string& container, const std::vector<std::string>& command, Duration time_limit,
       OnEnd on_end);

 private:
  void start(const Reply& created);
  void inspect(bool overdue);
  void finish(Outcome outcome, std::string reason = "");

  const Engine& engine_;
  Duration time_limit_;
  OnEnd on_end_;
  std::string id_;
  net::Timer timer_;
  std::unique_ptr<net::Pending> call_;
  std::unique_ptr<net::Pending> output_;
};

}  // namespace berth::agent
