#include "agent/agent.h"

#include <spdlog/spdlog.h>

#include "agent/data_dir.h"
#include "agent/logs/log_reader.h"
#include "agent/metering/sampler.h"
#include "agent/metering/usage.h"
#include "agent/pod/reconciler.h"
#include "agent/uplink.h"
#include "os/directories.h"

namespace berth::agent {
namespace {

constexpr Duration kDefaultHeartbeat = 5s;
/// With a leader that does not answer heartbeats.
constexpr Duration kLeastPatience = 2s;

/// The agent's side of the protocol.
class NodeAgent final : public Agent {
 public:
  NodeAgent(net::Loop& loop, AgentOptions options, std::unique_ptr<DataDir> data)
      : loop_(loop),
        options_(std::move(options)),
        data_(std::move(data)),
        node_(loop, *data_, options_.machine, options_.engine, [this] { on_change(); }),
        sampler_(data_->root()),
        usage_(options_.budgets),
        heartbeat_timer_(loop),
        done_timer_(loop) {}

  Result<> begin() {
    if (auto adopted = node_.adopt_pods(); !adopted) return adopted;
    // After the pods, so that the first hello already tells of those that ended while no agent ran.
    const net::Headers credentials{{"authorization", "Bearer " + options_.token},
                                   {std::string(kAgentIdHeader), data_->identity().agent}};
    uplink_.emplace(loop_, options_.servers, credentials,
                    Uplink::Handlers{.on_connecting = [this] { say_hello(); },
                                     .on_message = [this](FromServer message) { receive(std::move(message)); },
                                     .on_refused = [this](const std::string& why) { return on_refused(why); }});
    return {};
  }

 private:
  /// What starts over with each connection.
  struct Conversation {
    /// The last that was sent.
    Report report;
    /// Of the assignment that is being followed, once there is one.
    std::optional<std::uint64_t> revision;
    Duration heartbeat{};
  };

  void say_hello(bool with_orders = false) {
    heartbeat_timer_.cancel();
    conversation_ = {.report = node_.report()};
    options_.machine.runs_containers = conversation_.report.runs_containers.value_or(false);
    const Identity& identity = data_->identity();
    uplink_->send({.hello = Hello{.agent = identity.agent,
                                  .cluster = identity.cluster,
                                  .machine = options_.machine,
                                  .report = conversation_.report,
                                  .orders = with_orders ? std::optional(node_.orders()) : std::nullopt}});
  }

  void receive(FromServer message) {
    if (message.removed) return leave();
    if (message.wants_orders) return say_hello(/*with_orders=*/true);
    if (message.log) return answer(*message.log);
    if (!message.assignment) return;
    if (const Result<> ours = join(message.assignment->cluster); !ours) return uplink_->retry(ours.error().message);
    const std::uint64_t term = message.assignment->term;
    if (term != 0 && term < latest_term_) return uplink_->retry("another server has taken over from it");
    latest_term_ = term;
    accepted_ = true;
    uplink_->settle();
    follow(std::move(*message.assignment));
  }

  void answer(const LogQuery& query) {
    node_.refresh_logs(query.pod, [this, query] { uplink_->send({.log = read_log(*data_, query)}); });
  }

  Result<> join(const std::string& cluster) {
    const std::string& joined = data_->identity().cluster;
    if (cluster == joined) return {};
    if (joined.empty()) return data_->join(cluster);
    return fail(ErrorCode::Conflict, "it serves another cluster than the one that {} has joined",
                data_->root().string());
  }

  void follow(Assignment assignment) {
    if (assignment.revision < conversation_.revision) return send(node_.report());
    conversation_.revision = assignment.revision;
    const Duration heartbeat = assignment.heartbeat > 0ms ? assignment.heartbeat : kDefaultHeartbeat;
    uplink_->expect_word_every(assignment.term == 0 ? 0ms : std::max(kLeastPatience, 3 * heartbeat));
    node_.assign(std::move(assignment));
    send(node_.report());
    if (std::exchange(conversation_.heartbeat, heartbeat) != heartbeat) beat();
  }

  void on_change() {
    if (leaving_) return finish_leaving();
    Report report = node_.report();
    if (report.pods != conversation_.report.pods || report.volumes != conversation_.report.volumes ||
        report.runs_containers != conversation_.report.runs_containers)
      send(std::move(report));
  }

  void send(Report report) {
    report.sequence = conversation_.report.sequence + 1;
    report.revision = conversation_.revision.value_or(0);
    conversation_.report = std::move(report);
    uplink_->send({.report = conversation_.report});
  }

  void beat() {
    heartbeat_timer_.set(conversation_.heartbeat, [this] { beat(); });
    on_change();  // Nothing announces a volume that was deleted by hand.
    if (const auto sample = sampler_.take(node_)) heartbeat_ = usage_.update(*sample);
    heartbeat_.sequence = conversation_.report.sequence;
    uplink_->send({.heartbeat = heartbeat_});
  }

  /// An agent that has work, or has had it, outlasts a server that is wrong for a while.
  bool on_refused(const std::string& why) {
    if (accepted_ || !node_.pods().empty()) return true;
    finish(fail(ErrorCode::Unauthorized, "{}", why));
    return false;
  }

  void leave() {
    spdlog::info("this node has been removed from the cluster");
    uplink_->close();
    heartbeat_timer_.cancel();
    leaving_ = true;
    node_.assign({});
    finish_leaving();
  }

  void finish_leaving() {
    if (!node_.pods().empty()) return;
    leaving_ = false;
    finish(data_->join(""));
  }

  /// From a timer, because `on_done` may destroy the agent.
  void finish(Result<> result) {
    if (!options_.on_done) return;
    done_timer_.set(
        {}, [on_done = std::exchange(options_.on_done, nullptr), result = std::move(result)] { on_done(result); });
  }

  net::Loop& loop_;
  AgentOptions options_;
  std::unique_ptr<DataDir> data_;
  Reconciler node_;
  Sampler sampler_;
  Usage usage_;
  Heartbeat heartbeat_;
  Conversation conversation_;
  std::optional<Uplink> uplink_;
  net::Timer heartbeat_timer_;
  net::Timer done_timer_;
  /// By any server, since this agent started.
  bool accepted_ = false;
  bool leaving_ = false;
  std::uint64_t latest_term_ = 0;
};

}  // namespace
}  // namespace berth::agent

namespace berth {

bool holds_pods_or_volumes(const std::filesystem::path& data_dir) {
  return !entries_of(data_dir / "pods").empty() || !entries_of(data_dir / "volumes").empty();
}

Result<std::unique_ptr<Agent>> Agent::start(net::Loop& loop, AgentOptions options) {
  if (options.servers.empty()) return invalid("an agent needs the address of a server to join");
  auto data = agent::DataDir::open(options.data_dir);
  if (!data) return propagate(data);
  auto started = std::make_unique<agent::NodeAgent>(loop, std::move(options), std::move(*data));
  if (auto begun = started->begin(); !begun) return propagate(begun);
  return started;
}

}  // namespace berth
