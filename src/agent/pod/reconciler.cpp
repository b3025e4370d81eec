#include "agent/pod/reconciler.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "agent/drivers/container/container_driver.h"
#include "agent/drivers/process/process_driver.h"
#include "agent/pod/launch.h"
#include "os/directories.h"

namespace berth::agent {
namespace {

/// Each start waits for the disk, so a long list of them gives way to heartbeats now and then.
constexpr int kStartsPerTurn = 16;

bool shares_fixed_port(const PodRunner& holder, const PodOrder& order) {
  return std::ranges::any_of(order.pod->ports, [&](const Port& wanted) {
    return std::ranges::any_of(holder.status().ports, [&](const auto& held) { return held.second == wanted.host; });
  });
}

}  // namespace

Reconciler::Reconciler(net::Loop& loop, DataDir& data, const Machine& machine, const EngineOptions& engine,
                       std::function<void()> on_change)
    : volumes_(data),
      processes_(make_process_driver(loop)),
      containers_(make_container_driver(loop, engine, data.identity().agent, [this] { reconcile_soon(); })),
      host_{.loop = loop,
            .data = data,
            .volumes = volumes_,
            .processes = *processes_,
            .containers = *containers_,
            .node = machine.name,
            .host_network = engine.network == "host",
            .gpus = Gpus(machine.capacity.count("gpu")),
            .taken_ports = [this] { return taken_ports(); },
            .taken_gpus = [this] { return taken_gpus(); },
            .on_change = [this] { reconcile_soon(); }},
      on_change_(std::move(on_change)),
      soon_(loop) {}

Result<> Reconciler::adopt_pods() {
  for (const fs::path& dir : entries_of(host_.data.pods())) {
    if (!is_there(dir / kPodFile)) {  // The agent died while it made the directory, before anything ran.
      if (auto gone = host_.data.discard(dir); !gone) return gone;
      continue;
    }
    Result<PodRecord> record = load<PodRecord>(dir / kPodFile);
    if (!record) return propagate(record);
    if (!record->order.pod) return invalid("{} is damaged: it lacks the pod's order", (dir / kPodFile).string());
    const PodId id = record->order.id;
    pods_[id] = std::make_unique<PodRunner>(host_, std::move(*record));
  }
  return {};
}

void Reconciler::assign(Assignment assignment) {
  assignment_ = std::move(assignment);
  listed_.clear();
  for (const PodOrder& order : assignment_->run) listed_.insert(order.id);
  reconcile();
}

Report Reconciler::report() const {
  Report report{.volumes = volumes_.present(), .runs_containers = containers_->available()};
  for (const auto& [id, pod] : pods_) {
    // One that is listed again is, to the server, a pod that has yet to start.
    report.pods.push_back(pod->stopping() && listed_.contains(id) ? PodStatus{.id = id} : pod->status());
  }
  for (const auto& [id, reason] : rejected_)
    report.pods.push_back({.id = id, .state = PodState::Failed, .reason = reason});
  return report;
}

std::vector<PodOrder> Reconciler::orders() const {
  std::vector<PodOrder> orders;
  for (const auto& [id, pod] : pods_) {
    if (!pod->stopping()) orders.emplace_back(pod->order()).secrets.clear();
  }
  return orders;
}

void Reconciler::refresh_logs(const std::string& pod_name, std::function<void()> done) {
  for (const auto& [id, pod] : pods_) {
    if (pod->order().name == pod_name && pod->run() != nullptr) return pod->run()->refresh_logs(std::move(done));
  }
  done();
}

void Reconciler::reconcile_soon() {
  if (std::exchange(due_, true)) return;
  soon_.set({}, [this] {
    due_ = false;
    reconcile();
    on_change_();
  });
}

void Reconciler::reconcile() {
  if (assignment_) stop_unlisted();
  remove_gone();
  if (!assignment_) return;
  rejected_.clear();
  for (const PodOrder& order : assignment_->run) admit(order);
  delete_volumes();
  start_unblocked();
}

void Reconciler::stop_unlisted() {
  for (const auto& [id, pod] : pods_) {
    if (!listed_.contains(id)) pod->stop(/*delay=*/std::ranges::count(assignment_->stopping, id) > 0);
  }
}

void Reconciler::remove_gone() {
  std::erase_if(pods_, [this](const auto& entry) {
    if (!entry.second->gone()) return false;
    if (const Result<> retired = host_.data.retire(entry.second->dir()); !retired)
      spdlog::warn("{}", retired.error().message);
    return true;
  });
}

void Reconciler::admit(const PodOrder& order) {
  if (const auto pod = pods_.find(order.id); pod != pods_.end()) return pod->second->take_secrets(order.secrets);
  if (const Result<> sound = check_order(order); !sound) {
    rejected_[order.id] = sound.error().message;
  } else if (std::ranges::any_of(pods_, [&](const auto& other) { return other.second->order().name == order.name; })) {
    rejected_[order.id] = "another pod on this node has its name";
  } else {
    pods_[order.id] = std::make_unique<PodRunner>(host_, order);
  }
}

void Reconciler::start_unblocked() {
  std::vector<const PodRunner*> leaving;
  for (const auto& [id, pod] : pods_) {
    if (pod->stopping()) leaving.push_back(pod.get());
  }
  int starts = 0;
  for (const auto& entry : pods_) {
    PodRunner& pod = *entry.second;
    if (!pod.awaits_start() ||
        std::ranges::any_of(leaving, [&](const PodRunner* other) { return blocks(*other, pod.order()); }) ||
        !pod.equip())
      continue;
    pod.start();
    if (++starts == kStartsPerTurn) return;  // Each start has asked for another turn.
  }
}

bool Reconciler::blocks(const PodRunner& leaving, const PodOrder& order) const {
  const PodId id = leaving.order().id;
  const bool room_given_away = !listed_.contains(id) && std::ranges::count(assignment_->stopping, id) == 0;
  return room_given_away || (order.volume != 0 && order.volume == leaving.order().volume) ||
         shares_fixed_port(leaving, order);
}

void Reconciler::delete_volumes() {
  for (const VolumeId id : assignment_->delete_volumes) {
    if (std::ranges::none_of(pods_, [&](const auto& entry) { return entry.second->order().volume == id; }))
      volumes_.remove(id);
  }
}

std::set<int> Reconciler::taken_ports() const {
  std::set<int> taken;
  for (const auto& [id, pod] : pods_) {
    for (const Port& port : pod->order().pod->ports) taken.insert(port.host);
    for (const auto& [port, host] : pod->status().ports) taken.insert(host);
  }
  return taken;
}

std::set<std::string> Reconciler::taken_gpus() const {
  std::set<std::string> taken;
  for (const auto& [id, pod] : pods_) std::ranges::move(pod->gpus(), std::inserter(taken, taken.end()));
  return taken;
}

}  // namespace berth::agent
