#pragma once

#include <optional>

#include "agent/drivers/driver.h"
#include "agent/drivers/process/cgroup.h"
#include "agent/drivers/process/orphans.h"
#include "agent/kernel/process_table.h"

namespace berth::agent {

/// The agent's handle on one shim. Once it has found the shim, it can stop the run without any file of the pod's.
class ProcessRun final : public Run {
 public:
  /// `adopted` says that an earlier agent started the shim.
  ProcessRun(net::Loop& loop, fs::path dir, Duration stop_grace, bool adopted, OnEnd on_end);

  void stop() override;
  void send(const std::string& signal) override;
  Consumption measure(const ProcessTable& processes) override;
  [[nodiscard]] int memory_kills() const override;

 private:
  void count_traffic(const std::vector<Process>& members, const SocketTraffic& traffic);
  void find_shim();
  /// The shim's id, verified just now, so that it is safe to signal. 0 if it is not found.
  [[nodiscard]] pid_t live_shim();
  void ask_shim_to_stop();
  /// For a shim that has let the grace pass: kills the pod's processes, and then the shim.
  void kill_run();
  void on_shim_gone(bool just_now);
  void clear_orphans(const OrphanSearch& search);
  void finish(const Ending& ending);

  net::Loop& loop_;
  fs::path dir_;
  Duration stop_grace_;
  bool adopted_;
  bool stopping_ = false;
  pid_t shim_ = 0;
  Cgroup cgroup_ = Cgroup::of(dir_);
  /// The cgroup's count as it was removed.
  int final_memory_kills_ = 0;
  SocketMeter sockets_;
  OnEnd on_end_;
  /// Open while the shim lives.
  Descriptor control_pipe_;
  std::optional<net::Watch> watch_;
  net::Timer timer_;
};

}  // namespace berth::agent
