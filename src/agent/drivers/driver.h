#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/names.h"
#include "model/quantity.h"
#include "model/result.h"
#include "model/time.h"
#include "net/loop.h"

namespace berth::agent {

class ProcessTable;

/// A pod's program, with everything about it decided.
struct Launch {
  std::vector<std::string> command;
  /// The whole environment.
  std::map<std::string, std::string> env;
  std::string user;
  std::string work_dir;
  /// The directories of its named volumes.
  std::vector<std::string> volumes;
  Duration stop_grace{};
  /// 0 is no limit.
  Millicores cpu_limit;
  Bytes memory_limit;
};

enum class Outcome {
  Succeeded,
  Failed,
  /// It went down with the machine, through no fault of its own.
  Lost,
};

struct Ending {
  Outcome outcome = Outcome::Lost;
  std::string reason;
  Time at;
};

struct Consumption {
  /// Since the run started.
  Duration cpu_time{};
  /// Without the page cache.
  Bytes memory;
  /// Sent and received over the network since the run started.
  Bytes traffic;
};

using OnEnd = std::function<void(const Ending&)>;

/// One run of a pod's program. Destroying it leaves the program running.
class Run {
 public:
  virtual ~Run() = default;

  /// Asks the program to end, and ends it once its grace is over. Asking again does not extend the grace.
  virtual void stop() = 0;
  [[nodiscard]] virtual Consumption measure(const ProcessTable& processes) = 0;
};

/// A way to run pods. It keeps what it needs in the pod's directory. Callbacks come from the loop, at most once, and
/// may destroy what they belong to. `on_end` means that nothing of the run is left.
class PodDriver {
 public:
  virtual ~PodDriver() = default;

  /// Forgets the last run, so that `adopt` cannot take its ending for that of the next.
  virtual void reset(const std::filesystem::path& dir) = 0;
  [[nodiscard]] virtual Result<std::unique_ptr<Run>> start(const std::filesystem::path& dir, const Launch& launch,
                                                           OnEnd on_end) = 0;
  /// Finds the run that an earlier agent started. If it is over, `on_end` says how it went.
  [[nodiscard]] virtual std::unique_ptr<Run> adopt(const std::filesystem::path& dir, OnEnd on_end) = 0;
  /// Runs a command beside the pod's program. Destroying the result kills it.
  [[nodiscard]] virtual Result<std::unique_ptr<net::Pending>> execute(const Launch& launch, OnEnd on_end) = 0;
};

}  // namespace berth::agent

template <>
inline constexpr auto berth::kNames<berth::agent::Outcome> = berth::names("succeeded", "failed", "lost");
