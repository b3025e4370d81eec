#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/exec.h"
#include "model/inputs.h"
#include "model/node.h"
#include "model/pod.h"
#include "model/service_names.h"
#include "model/spec.h"
#include "model/volume.h"

// What a server and an agent tell each other. Each message states how things are or should be, and none is a command,
// so one that is lost, late or repeated does no harm. Only `exec` and `names` differ, and start afresh with each
// connection.
namespace berth {

constexpr int kProtocolVersion = 1;

/// Where an agent opens its WebSocket, with its token as `Authorization: Bearer`.
constexpr std::string_view kAgentPath = "/api/v1/agent";

/// The header of that request that carries the agent's id. It admits an agent that has joined before, even if the join
/// token has since been changed.
constexpr std::string_view kAgentIdHeader = "berth-agent";

/// The longest message that a server or an agent takes.
constexpr std::size_t kMessageBytes = std::size_t{64} << 20;

/// A pod that an agent should run.
struct PodOrder {
  PodId id = 0;
  std::string name;
  std::string deployment;
  int replica = 0;
  Kind kind = Kind::Service;
  std::shared_ptr<const PodTemplate> pod;
  Crashes inherited;
  VolumeId volume = 0;
  int version = 0;
  /// The values of the template's `secrets`. Where one is left out, the agent keeps the value that it has.
  std::map<std::string, std::string> secrets;
  /// For a template that `reads_node`: the node's labels, and its address under kNodeAddress.
  Labels node;
  /// Each rise asks for its program to be restarted in place.
  int restarts_asked = 0;
  /// The volume of another deployment that it mounts.
  VolumeId borrowed_volume = 0;
  /// For a `sticky` pod: its deployment's serial, which tells that from an earlier one of the same name.
  std::uint64_t serial = 0;
  /// As in its Pod.
  std::vector<int> gpus{};
  int gang_port = 0;
  /// The address of each member of its gang, by rank.
  std::vector<std::string> gang{};
};

/// Everything that a node should hold.
struct Assignment {
  std::string cluster;
  /// Within a connection, an agent ignores a list older than the one it has.
  std::uint64_t revision = 0;
  Duration heartbeat{};
  std::vector<PodOrder> run;
  /// Pods to stop whose room is still reserved. Any other pod that is not listed is stopped too, and as the server
  /// may have given its room away, nothing new starts until it is gone.
  std::vector<PodId> stopping;
  std::vector<VolumeId> delete_volumes;
  /// Where servers take turns to lead, it rises with each new leader, and an agent ignores one that has been replaced.
  /// Such a leader answers every heartbeat with an empty message. 0 is a server that is alone.
  std::uint64_t term = 0;
  /// Only for an agent that `takes_kept`: pods to run that are left out of `run`, since their orders are as in the last
  /// list of this connection. In order of id.
  std::vector<PodId> kept{};
};

struct PodStatus {
  PodId id = 0;
  PodState state = PodState::Creating;
  bool healthy = false;
  int restarts = 0;
  Crashes crashes;
  std::string reason;
  std::map<int, int> ports;
  /// The health checks that it has failed while it counted as healthy, over all its runs.
  int failed_checks = 0;
  /// It is healthy, but has not passed two checks in a row since it started or last failed one.
  bool unconfirmed = false;
  /// Its processes that were killed for memory while the pod ran on, over all its runs.
  int memory_kills = 0;
  /// Its runs in a row that failed to start, or were lost, through the node's fault. They are not crashes.
  int lost_runs = 0;
  /// The address on which its container's first port was published. Empty if none was named.
  std::string published_on{};
  /// The last `restarts_asked` of its order that the agent has acted on.
  int restarts_taken = 0;
  /// A file has changed, and the program must be restarted to see that. The server says when.
  bool wants_restart = false;
  /// One for each of its template's tasks. The other members then sum up the whole pod.
  std::vector<TaskStatus> tasks{};
  /// The check that its run has yet to pass, and that check's last answer. Empty until one has failed.
  std::string unpassed_check{};

  bool operator==(const PodStatus&) const = default;
};

/// Everything that a node holds. It is sent after each change, and in answer to each assignment.
struct Report {
  /// Counts the reports of one connection.
  std::uint64_t sequence = 0;
  /// The revision of the last assignment that the agent applied; 0 before the first of a connection.
  std::uint64_t revision = 0;
  std::vector<PodStatus> pods;
  std::vector<Volume> volumes;
  /// Whether its container engine answers. If unset, what the hello said still holds.
  std::optional<bool> runs_containers;
  /// Faults on the node that need a person, such as a damaged record. Each is listed for as long as it holds, and the
  /// server makes an event of it once.
  std::vector<std::string> warnings;
};

/// An agent's first message on each connection.
struct Hello {
  int protocol = kProtocolVersion;
  std::string agent;
  /// The cluster that it has joined before, if any.
  std::string cluster;
  Machine machine;
  Report report;
  /// What each of its pods runs, without secrets. Given only where the server has asked.
  std::optional<std::vector<PodOrder>> orders;
  /// Set by an agent that takes its orders packed (see `formats/codec/packed_orders.h`): the pods whose templates it
  /// holds.
  std::optional<std::vector<PodId>> templates;
  /// Drawn anew each time that the agent starts. Empty where the agent does not give one.
  std::string instance;
  /// See `Assignment::kept`.
  bool takes_kept = false;
};

struct PodUse {
  PodId id = 0;
  Resources use;
};

/// What a pod used, with its tasks, since its agent last measured it. It is not smoothed.
struct MeasuredUse {
  PodId id = 0;
  Millicores cpu;
  Bytes memory;
};

struct Heartbeat {
  /// The sequence number of the agent's last report, which shows the server whether it has missed one.
  std::uint64_t sequence = 0;
  /// Measured use that no request covers, smoothed.
  Resources used;
  /// The pods that use more than they asked for.
  std::vector<PodUse> above_request;
  /// Every pod that could be measured. An agent of release 0.1.0 lists none.
  std::vector<MeasuredUse> pods{};
};

/// Asks for the next piece of a pod's output.
struct LogQuery {
  std::uint64_t id = 0;
  /// The pod's name or, for a task's output, `POD.TASK`.
  std::string pod;
  /// As the last page gave it. Empty starts at the beginning, or `tail` lines before the end.
  std::string cursor;
  std::optional<int> tail;
};

struct LogPage {
  /// The id of the query that it answers.
  std::uint64_t id = 0;
  std::string text;
  std::string cursor;
  /// There is more to be had at once.
  bool more = false;
  /// The pod has left the node, so nothing will be added.
  bool ended = false;
  /// Why there is no output to give.
  std::string error;
};

/// One WebSocket message. Exactly one member is set.
struct FromAgent {
  std::optional<Hello> hello;
  std::optional<Report> report;
  std::optional<Heartbeat> heartbeat;
  std::optional<LogPage> log;
  /// All that the node's templates read.
  std::optional<std::vector<InputKey>> wants{};
  /// The `sequence` of the last NamesUpdate.
  std::optional<std::uint64_t> names_applied{};
  std::optional<ExecMessage> exec{};
};

/// One WebSocket message. At most one member up to `log` is set. After `refused` or `removed` the server hangs up.
struct FromServer {
  std::optional<Assignment> assignment;
  /// Why the agent may not join.
  std::string refused;
  /// The node has been removed: its agent stops what is left and exits.
  bool removed = false;
  /// Asks for the hello again, with its `orders`.
  bool wants_orders = false;
  std::optional<LogQuery> log;
  /// The orders of `assignment` are packed; or, with `wants_orders`, those of the hello may be.
  bool packed = false;
  /// With `refused`: another agent with the same id is connected.
  bool duplicate = false;
  /// Alone: the answer to the agent's `wants`, which is sent again whenever any of it changes.
  std::optional<std::vector<Input>> inputs{};
  /// Each of these comes alone too.
  std::optional<ExecMessage> exec{};
  std::optional<NamesUpdate> names{};
};

}  // namespace berth
