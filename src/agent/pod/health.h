#pragma once

#include <functional>
#include <memory>
#include <string>

#include "agent/drivers/driver.h"
#include "lifecycle/health.h"
#include "net/http.h"
#include "net/loop.h"

namespace berth::agent {

/// Runs the health check of one run of a pod, whenever its HealthJudge asks. Destroying it abandons the probe that is
/// under way.
class HealthMonitor {
 public:
  /// How to reach the run.
  struct Target {
    /// A command check runs with its user, environment and directory.
    Launch launch;
    /// The host port of the pod's first port, or 0 if it has none.
    int port = 0;
    /// False if a connection to `port` can only have been accepted by a proxy in front of the pod.
    std::function<bool()> may_listen;
  };
  /// Each is called at most once, from the loop, and may destroy the monitor.
  struct Handlers {
    std::function<void()> on_healthy;
    std::function<void(const std::string& reason)> on_unhealthy;
  };

  HealthMonitor(net::Loop& loop, PodDriver& driver, const lifecycle::PodRecord& pod, Target target, Handlers handlers);

 private:
  using ProbeResult = net::Outcome<void>;

  void follow(const lifecycle::HealthJudge::Step& step);
  void probe();
  void probe_command();
  void probe_http(const net::Address& address);
  void on_result(const ProbeResult& result);

  net::Loop& loop_;
  PodDriver& driver_;
  std::optional<HealthCheck> check_;
  Target target_;
  Handlers handlers_;
  lifecycle::HealthJudge judge_;
  /// Until the next probe, or until a command has taken too long.
  net::Timer timer_;
  std::unique_ptr<net::Pending> probing_;
};

}  // namespace berth::agent
