#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agent/drivers/driver.h"
#include "lifecycle/health.h"
#include "net/http.h"
#include "net/loop.h"

namespace berth::agent {

/// Runs one health check of one run of a pod, whenever its HealthJudge asks. Destroying it abandons the probe that is
/// under way.
class HealthMonitor {
 public:
  /// How to reach the run.
  struct Target {
    /// A command check runs with its user, environment and directory.
    Launch launch;
    /// The host port to check, or 0 if there is none.
    int port = 0;
    /// Empty if the agent does not know it.
    std::string node_address;
    /// As in PodStatus.
    std::string published_on;
    /// Set only if an engine publishes the port: the addresses on which the container itself listens, if they are
    /// known.
    std::function<std::optional<std::vector<std::string>>()> container_listeners;
  };
  /// For each step that has a verdict. It is called from the loop, and must not destroy the monitor.
  using OnVerdict = std::function<void(const lifecycle::HealthJudge::Step& step)>;

  /// Without a check, it finds the run healthy once that has lasted a moment.
  HealthMonitor(net::Loop& loop, PodDriver& driver, const lifecycle::PodRecord& pod, std::optional<HealthCheck> check,
                Target target, OnVerdict on_verdict);

  [[nodiscard]] const lifecycle::HealthJudge& judge() const { return judge_; }

 private:
  using ProbeResult = net::Outcome<void>;

  void follow(const lifecycle::HealthJudge::Step& step);
  void probe();
  [[nodiscard]] std::string find_host() const;
  void probe_command();
  void probe_http(const net::Address& address);
  /// Corrects the result for what an engine's port proxy hides.
  void on_port_result(const ProbeResult& result);
  void on_result(const ProbeResult& result);

  net::Loop& loop_;
  PodDriver& driver_;
  std::optional<HealthCheck> check_;
  Target target_;
  OnVerdict on_verdict_;
  lifecycle::HealthJudge judge_;
  /// Where the port was found. It is looked for again after a failure.
  std::string host_;
  /// Until the next probe, or until a command has taken too long.
  net::Timer timer_;
  std::unique_ptr<net::Pending> probing_;
};

}  // namespace berth::agent
