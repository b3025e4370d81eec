#include "sim/simulation.h"

#include <algorithm>

#include "control/nodes/agents.h"
#include "control/reconcile/roster.h"
#include "control/requests/clock.h"
#include "control/settle.h"

namespace berth {
namespace {

constexpr Duration kRetryAfter = 1s;

}  // namespace

Simulation::Simulation(const Scenario& scenario, std::uint64_t seed, Kernel kernel, Observer* observer)
    : scenario_(scenario), options_{.seed = seed, .kernel = kernel}, observer_(observer), world_(scenario, seed) {
  set_up(scenario);
  world_.after(stored_.header.config.liveness.heartbeat, [this] { send_heartbeats(); });
}

void Simulation::advance_to(Duration time) {
  const Time end(time);
  const auto& actions = scenario_.actions;
  while (true) {
    const Time next_internal =
        std::min(world_.next_task(), !cluster_ ? Time::max() : retry_commit_at_.value_or(next_alarm(*cluster_)));
    const Time next_action = next_action_ < actions.size() ? Time(actions[next_action_].at) : Time::max();
    if (std::min(next_internal, next_action) > end) break;
    // All that is due at a moment comes before that moment's event.
    if (next_internal <= next_action) {
      step(std::max(next_internal, world_.now()));
    } else {
      step(next_action);
      perform(actions[next_action_++]);
    }
  }
}

void Simulation::run_until(Duration time) {
  advance_to(time);
  step(std::max(Time(time), world_.now()));
}

void Simulation::step(Time now) {
  if (cluster_) cluster_->set_time(now);
  world_.advance(now);
  send_reports();
  if (cluster_) commit();
}

Cluster& Simulation::final_cluster() {
  if (!cluster_) cluster_ = std::make_unique<Cluster>(stored_, options_, world_.now());
  return *cluster_;
}

const Simulation::Host* Simulation::find_host(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

std::map<std::string, int> Simulation::running() const {
  std::map<std::string, int> counts;
  for (const auto& [id, pod] : stored_.pods) {
    if (!pod.active()) continue;
    const auto& processes = by_name_.at(pod.node)->agent.processes();
    if (processes.contains(id) && processes.at(id).healthy) ++counts[pod.deployment];
  }
  return counts;
}

int Simulation::moves() const {
  return static_cast<int>(std::ranges::count_if(
      events_, [](const Event& event) { return event.type == EventType::PodMoved && event.cause != Cause::Rule; }));
}

Simulation::Host& Simulation::add_host(const NodeSpec& node) {
  Host& host = hosts_.emplace_back(world_, node, [this, index = hosts_.size()] {
    if (!std::exchange(hosts_[index].has_changes, true)) changed_hosts_.push_back(&hosts_[index]);
  });
  host.agent.set_used(node.used);
  return *(by_name_[node.machine.name] = &host);
}

void Simulation::start_server() {
  if (cluster_ || world_.now() < server_down_until_) return;
  cluster_ = std::make_unique<Cluster>(stored_, options_, world_.now());
  if (!events_.empty()) resume_after_downtime(*cluster_, events_.back().at);
  remark("scenario", "the server is back");
  for (Host& host : hosts_) connect(host);
}

void Simulation::stop_server(Duration span) {
  cluster_.reset();
  retry_commit_at_.reset();
  uncommitted_hellos_.clear();
  for (Host& host : hosts_) host.connection = 0;
  server_down_until_ = std::max(server_down_until_, world_.now() + span);
  world_.after(span, [this] { start_server(); });
}

bool Simulation::commit() {
  settle(*cluster_);
  const bool changed = cluster_->changed();
  const bool fails = changed && world_.now() < store_fails_until_;
  retry_commit_at_ = fails ? std::optional(world_.now() + kRetryAfter) : std::nullopt;
  Notifications notifications;
  if (fails) {
    cluster_->roll_back();
    for (Host* host : uncommitted_hellos_) host->connection = 0;
  } else {
    if (changed) cluster_->changes().apply_to(stored_);
    notifications = cluster_->commit();
  }
  uncommitted_hellos_.clear();
  if (changed && observer_ != nullptr) observer_->on_commit(*this, notifications);
  for (const std::string& node : notifications.nodes) send_assignment(node);
  for (const Event& event : notifications.events) {
    if (event.type == EventType::DeploymentCreated && !world_.uptimes[event.deployment].was_whole)
      never_whole_.insert(event.deployment);
  }
  std::ranges::move(notifications.events, std::back_inserter(events_));
  if (changed) note_whole_deployments();
  return !fails;
}

void Simulation::note_whole_deployments() {
  std::erase_if(never_whole_, [&](const std::string& key) {
    const DeploymentEntry* entry = cluster_->find_deployment(key);
    Uptime& uptime = world_.uptimes[key];
    if (entry == nullptr || uptime.running == 0) return entry == nullptr;
    const Spec& spec = entry->record.spec;
    return uptime.was_whole =
               uptime.running >=
               (spec.kind == Kind::System ? std::ssize(Roster(*cluster_, *entry).holders) : spec.replicas);
  });
}

void Simulation::send_assignment(const std::string& node) {
  const auto found = by_name_.find(node);
  if (found == by_name_.end() || found->second->connection == 0) return;
  Host& host = *found->second;
  const NodeEntry* entry = cluster_->find_node(node);
  if (entry != nullptr && entry->record.status != NodeStatus::Dead) {
    return transmit(host, [&host, assignment = assignment_for(*cluster_, *entry)]() mutable {
      host.agent.assign(std::move(assignment));
    });
  }
  host.connection = 0;
  if (entry != nullptr || !host.linked) return;
  host.retired = true;
  host.agent.power_off();
}

void Simulation::connect(Host& host) {
  if (!cluster_ || !host.agent.powered() || !host.linked || host.connection != 0) return;
  if (!on_hello(*cluster_, host.agent.hello())) return;
  host.connection = ++connections_;
  uncommitted_hellos_.push_back(&host);
  cluster_->set_used(cluster_->node(host.agent.machine().name), host.agent.heartbeat().used);
}

void Simulation::send_heartbeats() {
  world_.after(stored_.header.config.liveness.heartbeat, [this] { send_heartbeats(); });
  if (!cluster_) return;
  world_.vary_loads();
  for (Host& host : hosts_) send_heartbeat(host);
}

void Simulation::send_heartbeat(Host& host) {
  if (host.connection == 0) return connect(host);
  if (world_.has_loads()) host.agent.measure_pods();
  const auto arrive = [this, &host](const Heartbeat& heartbeat) {
    const NodeEntry* node = cluster_->tables().nodes.find(host.agent.machine().name, host.node);
    if (node != nullptr && on_heartbeat(*cluster_, *node, heartbeat)) cluster_->queue_assignment(*node);
  };
  if (!world_.network_is_perfect())
    return transmit(host, [arrive, heartbeat = host.agent.heartbeat()] { arrive(heartbeat); });
  if (host.linked) arrive(host.agent.heartbeat());  // Most messages by far are these, so they skip the queue.
}

void Simulation::send_reports() {
  if (changed_hosts_.empty()) return;
  for (Host* host : std::exchange(changed_hosts_, {})) {
    host->has_changes = false;
    if (host->connection == 0) continue;
    transmit(*host, [this, host, report = host->agent.report()] {
      if (const NodeEntry* node = cluster_->find_node(host->agent.machine().name)) on_report(*cluster_, *node, report);
    });
  }
  if (observer_ != nullptr) observer_->on_agents_changed(*this);
}

void Simulation::transmit(Host& host, std::function<void()> deliver) {
  if (!host.linked) return;
  world_.transmit([&host, deliver = std::move(deliver), connection = host.connection] {
    if (host.connection == connection && host.linked) deliver();
  });
}

}  // namespace berth
