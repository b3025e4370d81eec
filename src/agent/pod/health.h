#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "agent/drivers/driver.h"
#include "model/spec.h"
#include "net/http.h"
#include "net/loop.h"

namespace berth::agent {

/// Judges the health of one run of a pod. A check that fails while the driver is not available counts for nothing.
class HealthMonitor {
 public:
  struct Subject {
    std::optional<HealthCheck> check;
    /// What a command check runs beside.
    Launch launch;
    /// The host's port for the pod's first, or 0.
    int port = 0;
    Time started_at;
    /// It was found healthy before this monitor was made.
    bool passed = false;
    /// Whether the pod itself may have taken a connection to `port`, and not just a proxy in front of it.
    std::function<bool()> may_listen;
  };
  /// Each is called at most once, and may destroy the monitor.
  struct Handlers {
    std::function<void()> on_healthy;
    std::function<void(const std::string& reason)> on_unhealthy;
  };

  HealthMonitor(net::Loop& loop, PodDriver& driver, Subject subject, Handlers handlers);

 private:
  using Verdict = net::Outcome<void>;

  void probe();
  void probe_command();
  void probe_http(const net::Address& address);
  void probe_later();
  void judge(const Verdict& verdict);

  net::Loop& loop_;
  PodDriver& driver_;
  Subject subject_;
  Handlers handlers_;
  int failures_ = 0;
  net::Timer timer_;
  std::unique_ptr<net::Pending> probing_;
};

}  // namespace berth::agent
