#include "agent/agent.h"

#include <spdlog/spdlog.h>

#include <random>

#include "agent/data_dir.h"
#include "agent/exec_sessions.h"
#include "agent/log_reader.h"
#include "agent/metering/sampler.h"
#include "agent/metering/usage.h"
#include "agent/pod/reconciler.h"
#include "agent/uplink.h"
#include "formats/codec/packed_orders.h"
#include "lifecycle/programs.h"
#include "model/published_address.h"
#include "net/interfaces.h"
#include "os/directories.h"

namespace berth::agent {
namespace {

constexpr Duration kDefaultHeartbeat = 5s;
/// The shortest silence after which the agent gives up on a leader that should answer its heartbeats.
constexpr Duration kShortestSilenceLimit = 2s;

/// The agent's side of the protocol.
class NodeAgent final : public Agent {
 public:
  NodeAgent(net::Loop& loop, AgentOptions options, std::unique_ptr<DataDir> data)
      : loop_(loop),
        options_(std::move(options)),
        data_(std::move(data)),
        reconciler_(
            loop, *data_, options_.machine, options_.engine, [this] { on_change(); }, options_.host_volumes),
        sampler_(data_->root()),
        usage_(options_.budgets),
        heartbeat_timer_(loop),
        done_timer_(loop) {}

  Result<> begin() {
    if (auto adopted = reconciler_.adopt_pods(); !adopted) return adopted;
    // After the pods, so that the first hello already tells of those that ended while no agent ran.
    const net::Headers credentials{{"authorization", "Bearer " + options_.token},
                                   {std::string(kAgentIdHeader), data_->identity().agent}};
    uplink_.emplace(loop_, options_.servers, credentials,
                    Uplink::Handlers{.on_connecting = [this] { send_hello(); },
                                     .on_message = [this](FromServer message) { receive(std::move(message)); },
                                     .on_refused = [this](const std::string& why,
                                                          bool duplicate) { return on_refused(why, duplicate); }});
    return {};
  }

 private:
  /// The state that is reset with each connection.
  struct Connection {
    /// The last report that was sent.
    Report report;
    /// The revision of the assignment that is being followed, once there is one.
    std::optional<std::uint64_t> revision;
    Duration heartbeat{};
    /// What the server may leave out of its next list.
    TemplatesByPod templates;
    std::vector<PodOrder> orders;
    /// What the server has been told that templates read.
    std::set<InputKey> wants;
    std::vector<NamesUpdate> early_names;
  };

  void send_hello(std::optional<std::vector<PodOrder>> orders = std::nullopt) {
    heartbeat_timer_.cancel();
    exec_sessions_.emplace(reconciler_, [this](ExecMessage message) { uplink_->send({.exec = std::move(message)}); });
    connection_ = {.report = reconciler_.report()};
    options_.machine.runs_containers = connection_.report.runs_containers.value_or(false);
    std::vector<PodId> held;
    for (const auto& [id, pod] : reconciler_.pods()) {
      if (lifecycle::is_task(id)) continue;
      held.push_back(id);
      connection_.templates[id] = pod->order().pod;
    }
    const Identity& identity = data_->identity();
    uplink_->send({.hello = Hello{.agent = identity.agent,
                                  .cluster = identity.cluster,
                                  .machine = options_.machine,
                                  .report = connection_.report,
                                  .orders = std::move(orders),
                                  .templates = std::move(held),
                                  .instance = instance_,
                                  .takes_kept = true}});
  }

  void send_orders(bool packed) {
    std::vector<PodOrder> orders = reconciler_.orders();
    if (packed) pack_templates(orders);
    send_hello(std::move(orders));
  }

  Result<> unpack(Assignment& assignment) {
    std::vector<PodOrder>& orders = assignment.run;
    return restore_kept_orders(assignment, std::exchange(connection_.orders, {}))
        .and_then([&] { return unpack_templates(orders, connection_.templates); })
        .map([&] {
          unpack_values(orders);
          connection_.orders = orders;
          connection_.templates.clear();
          for (const PodOrder& order : orders) connection_.templates[order.id] = order.pod;
        });
  }

  void receive(FromServer message) {
    if (message.removed) return leave();
    if (message.wants_orders) return send_orders(message.packed);
    if (message.log) return answer(*message.log);
    if (message.names) {
      const std::uint64_t sequence = message.names->sequence;
      // Before the first assignment it is not known whether this server is of the agent's cluster.
      if (!connection_.revision) return connection_.early_names.push_back(std::move(*message.names));
      reconciler_.take_names(std::move(*message.names));
      return uplink_->send({.names_applied = sequence});
    }
    if (message.exec) return exec_sessions_->take(*message.exec);
    if (message.inputs) return reconciler_.take_inputs(std::move(*message.inputs));
    if (!message.assignment) return;
    if (const Result<> whole = message.packed ? unpack(*message.assignment) : Result<>(); !whole)
      return uplink_->retry(whole.error().message);
    if (const Result<> ours = join(message.assignment->cluster); !ours) return uplink_->retry(ours.error().message);
    const std::uint64_t term = message.assignment->term;
    if (term != 0 && term < latest_term_) return uplink_->retry("another server has taken over from it");
    latest_term_ = term;
    accepted_ = true;
    uplink_->mark_accepted();
    follow(std::move(*message.assignment));
  }

  void answer(const LogQuery& query) {
    reconciler_.refresh_logs(query.pod, [this, query] { uplink_->send({.log = read_log(*data_, query)}); });
  }

  Result<> join(const std::string& cluster) {
    const std::string& joined = data_->identity().cluster;
    if (cluster == joined) return {};
    if (joined.empty()) return data_->join(cluster);
    return fail(ErrorCode::Conflict, "it serves another cluster than the one that {} has joined",
                data_->root().string());
  }

  void follow(Assignment assignment) {
    if (assignment.revision < connection_.revision) return send(reconciler_.report());
    connection_.revision = assignment.revision;
    const Duration heartbeat = assignment.heartbeat > 0ms ? assignment.heartbeat : kDefaultHeartbeat;
    uplink_->set_silence_limit(assignment.term == 0 ? 0ms : std::max(kShortestSilenceLimit, 3 * heartbeat));
    for (NamesUpdate& update : std::exchange(connection_.early_names, {})) receive({.names = std::move(update)});
    reconciler_.assign(std::move(assignment));
    send(reconciler_.report());
    send_wants();
    if (std::exchange(connection_.heartbeat, heartbeat) != heartbeat) send_heartbeat();
  }

  void on_change() {
    if (leaving_) return finish_leaving();
    Report report = reconciler_.report();
    if (report.pods != connection_.report.pods || report.volumes != connection_.report.volumes ||
        report.runs_containers != connection_.report.runs_containers || report.warnings != connection_.report.warnings)
      send(std::move(report));
    send_wants();
  }

  void send_wants() {
    if (!connection_.revision) return;  // It has not been accepted yet.
    std::set<InputKey> wants = reconciler_.wants();
    if (wants == connection_.wants) return;
    connection_.wants = std::move(wants);
    uplink_->send({.wants = std::vector(connection_.wants.begin(), connection_.wants.end())});
  }

  void send(Report report) {
    report.sequence = connection_.report.sequence + 1;
    report.revision = connection_.revision.value_or(0);
    connection_.report = std::move(report);
    uplink_->send({.report = connection_.report});
  }

  void send_heartbeat() {
    heartbeat_timer_.set(connection_.heartbeat, [this] { send_heartbeat(); });
    on_change();  // Nothing announces a volume that was deleted by hand.
    if (const auto sample = sampler_.take(reconciler_)) heartbeat_ = usage_.update(*sample);
    heartbeat_.sequence = connection_.report.sequence;
    uplink_->send({.heartbeat = heartbeat_});
  }

  /// Returns whether to keep trying. An agent that has pods, or was accepted before, treats a refusal as temporary.
  /// The pods in a copied data directory do not count: they are the other agent's, and this one would run them again.
  bool on_refused(const std::string& why, bool duplicate) {
    if (accepted_ || (!duplicate && !reconciler_.pods().empty())) return true;
    finish(fail(ErrorCode::Unauthorized, "{}", why));
    return false;
  }

  void leave() {
    spdlog::info("this node has been removed from the cluster");
    uplink_->close();
    heartbeat_timer_.cancel();
    leaving_ = true;
    reconciler_.assign({});
    finish_leaving();
  }

  void finish_leaving() {
    if (!reconciler_.pods().empty()) return;
    leaving_ = false;
    reconciler_.take_names({.whole = true});
    finish(data_->join(""));
  }

  /// Calls `on_done` from a timer, because it may destroy the agent.
  void finish(Result<> result) {
    if (!options_.on_done) return;
    done_timer_.set(
        {}, [on_done = std::exchange(options_.on_done, nullptr), result = std::move(result)] { on_done(result); });
  }

  net::Loop& loop_;
  AgentOptions options_;
  std::unique_ptr<DataDir> data_;
  Reconciler reconciler_;
  Sampler sampler_;
  Usage usage_;
  Heartbeat heartbeat_;
  Connection connection_;
  std::optional<Uplink> uplink_;
  /// They end with the connection.
  std::optional<ExecSessions> exec_sessions_;
  net::Timer heartbeat_timer_;
  net::Timer done_timer_;
  /// Whether any server has accepted this agent since it started.
  bool accepted_ = false;
  bool leaving_ = false;
  std::uint64_t latest_term_ = 0;
  std::string instance_ = fmt::format("{:08x}{:08x}", std::random_device()(), std::random_device()());
};

}  // namespace
}  // namespace berth::agent

namespace berth {

bool holds_pods_or_volumes(const std::filesystem::path& data_dir) {
  return !entries_of(data_dir / "pods").empty() || !entries_of(data_dir / "volumes").empty();
}

Result<std::unique_ptr<Agent>> Agent::start(net::Loop& loop, AgentOptions options) {
  if (options.servers.empty()) return invalid("an agent needs the address of a server to join");
  const std::string& published = options.machine.publish_address;
  // It is no error, since an interface may come up later.
  if (is_one_interface(published) && !net::Address{.host = published}.is_loopback() &&
      std::ranges::count(net::local_addresses(), published) == 0)
    spdlog::warn("--publish-address: this machine has no address {}, so containers with ports cannot start", published);
  if (const Result<> usable = options.machine.has_names ? agent::NodeNames::check_usable() : Result<>(); !usable) {
    spdlog::warn("pods here cannot reach services by name, since {}; templates still give their addresses",
                 usable.error().message);
    options.machine.has_names = false;
  }
  auto data = agent::DataDir::open(options.data_dir);
  if (!data) return propagate(data);
  auto started = std::make_unique<agent::NodeAgent>(loop, std::move(options), std::move(*data));
  if (auto begun = started->begin(); !begun) return propagate(begun);
  return started;
}

}  // namespace berth
