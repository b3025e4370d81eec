#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "agent/drivers/attached_command.h"
#include "lifecycle/ending.h"
#include "model/ipv4.h"
#include "model/quantity.h"
#include "model/result.h"
#include "model/spec.h"
#include "model/time.h"
#include "net/loop.h"

namespace berth::agent {

using lifecycle::Ending;
using lifecycle::Outcome;

class ProcessTable;

/// A path of the host that is mounted for a program.
struct Bind {
  std::string source;
  std::string target;
  bool readonly = false;
  /// Whether the engine may label it for containers, under SELinux. That would harm a path that is not Berth's own.
  bool relabel = false;

  /// Whether it can be written in the engine's `Mounts` or `Binds`. Podman joins the fields of the first with commas
  /// and parses them again, and the second separates them with colons.
  [[nodiscard]] bool fits_mounts() const { return (source + target).find_first_of(",\"") == std::string::npos; }
  [[nodiscard]] bool fits_binds() const { return (source + target).find(':') == std::string::npos; }
};

/// The part of a Launch that only a container has.
struct ContainerLaunch {
  std::string image;
  /// The pod's name, or `POD.TASK`.
  std::string pod;
  /// With the host port and the address that each is published on.
  std::vector<Port> published;
  std::vector<Bind> binds;
  /// The host's numbers or ids for its devices.
  std::vector<std::string> gpus;
  /// The timeout of `execute`. The driver measures it, so that a slow engine does not count against the command.
  Duration time_limit{};
  /// Arguments that follow the launch's command, or the image's entrypoint.
  std::vector<std::string> args;
  /// The program's name as it was written, if expansion has changed it. The name that results may hold a secret, so no
  /// message may quote it.
  std::string written_program;
  PullPolicy pull = PullPolicy::Missing;
  /// Its `mode` may also be `container:ID`.
  NetworkSettings network;
  ContainerSettings settings;
  /// `USER:PASSWORD` for the image's registry. Empty uses the node's own logins.
  std::string registry_login;
  /// It runs nothing of the image's, and only holds a network for other containers.
  bool holds_network = false;
  /// If set, the TCP ports that the image exposes are published too, on this address.
  std::optional<std::string> image_ports_address;
};

/// All that a driver needs to start a pod's program.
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
  std::optional<ContainerLaunch> container;
  /// The command of its health check.
  std::vector<std::string> check;
  /// Directories to create in `work_dir`, in this order.
  std::vector<std::string> directories;
  /// Empty is the image's STOPSIGNAL, or else SIGTERM.
  std::string stop_signal;
  /// The first words of `command` and `check` as they were written. Messages about a process quote only these, since
  /// expansion may put a secret in the others.
  std::string written_program;
  std::string written_check;
  /// For a process: the file in /proc of the network namespace to join. Empty stays on the host's.
  std::string network_namespace;
  /// For a process: what it alone sees mounted.
  std::vector<Bind> mounts;
  /// For a process: the file that it sees as /etc/hosts. Empty is the host's own.
  std::string hosts_file;
};

/// What a run has used.
struct Consumption {
  /// Since the run started.
  Duration cpu_time{};
  /// Without the page cache.
  Bytes memory;
  /// Sent and received over the network since the run started.
  Bytes traffic;
};

/// A running container's network.
struct SharedNetwork {
  std::string container;
  /// Its first process, if the agent can see that; and its address, if it has one that the node can reach.
  pid_t pid = 0;
  Ipv4 address = 0;
  /// The host ports of its TCP ports.
  std::map<int, int> ports;
  /// The file that the engine has mounted as its /etc/hosts.
  std::string hosts_file;
};

using OnEnd = std::function<void(const Ending&)>;

/// What a run reports before its `on_end`. None of these may destroy the run.
struct RunEvents {
  /// What the start is doing or waiting for.
  std::function<void(const std::string& progress)> on_progress;
  /// The program has been found running.
  std::function<void()> on_start;
  /// The program has exited, and the driver is clearing up after it. It may be called more than once.
  std::function<void()> on_exit;
};

/// One run of a pod's program. Destroying it leaves the program running.
class Run {
 public:
  virtual ~Run() = default;

  /// Sends the launch's `stop_signal`, and SIGKILL after its `stop_grace`. Calling it again does not extend the grace.
  virtual void stop() = 0;
  /// Sends the program a signal, such as `SIGHUP`, if it is running.
  virtual void send(const std::string& signal) = 0;
  [[nodiscard]] virtual Consumption measure(const ProcessTable& processes) = 0;
  /// The processes of this run that have been killed for memory so far.
  [[nodiscard]] virtual int memory_kills() const { return 0; }

  /// Call this before the loop runs again. A run that has already started when the driver returns it reports no events.
  virtual void watch(const RunEvents& /*events*/) {}
  /// Calls `done` once, now or later, when the pod's log files are as current as they can be.
  virtual void refresh_logs(std::function<void()> done) { std::exchange(done, nullptr)(); }
  /// The addresses on which a container listens on the port, which is its own and not the host's. None if unknown.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> listeners_on(int /*port*/) const {
    return std::nullopt;
  }
  /// None unless it is a container that is running.
  [[nodiscard]] virtual std::optional<SharedNetwork> network() const { return std::nullopt; }
};

/// A way to run pods. It keeps what it needs in the pod's directory. Callbacks come from the loop, at most once, and
/// may destroy what they belong to. `on_end` means that nothing of the run is left.
class PodDriver {
 public:
  virtual ~PodDriver() = default;

  /// False while the driver cannot reach what runs its pods, such as a container engine. Its runs then wait, and their
  /// state is unknown.
  [[nodiscard]] virtual bool available() const { return true; }
  /// Forgets the last run, so that `adopt` cannot take its ending for that of the next.
  virtual void reset(const std::filesystem::path& dir) = 0;
  /// Fails with `Unavailable` where the node is at fault and not the pod, as with a full disk.
  [[nodiscard]] virtual Result<std::unique_ptr<Run>> start(const std::filesystem::path& dir, const Launch& launch,
                                                           OnEnd on_end) = 0;
  /// Finds the run that an earlier agent started. If it is over, `on_end` says how it went.
  [[nodiscard]] virtual std::unique_ptr<Run> adopt(const std::filesystem::path& dir, OnEnd on_end) = 0;
  /// Runs a command beside the pod's program. Destroying the result kills it.
  [[nodiscard]] virtual Result<std::unique_ptr<net::Pending>> execute(const Launch& launch, OnEnd on_end) = 0;
  /// The same for a user's command, which is under the limits of the run in `dir`.
  [[nodiscard]] virtual Result<std::unique_ptr<AttachedCommand>> attach(const std::filesystem::path& dir,
                                                                        const Launch& launch, bool tty,
                                                                        AttachedCommand::Events events) = 0;
};

}  // namespace berth::agent
