#include "agent/pod/reconciler.h"

#include "agent/clock.h"
#include "agent/drivers/container/container_driver.h"
#include "agent/drivers/process/process_driver.h"
#include "agent/pod/gpus.h"
#include "agent/pod/launch.h"
#include "agent/records.h"
#include "os/directories.h"

namespace berth::agent {
namespace {

/// Each start waits for the disk, so a long list is started in batches, between which heartbeats can be sent.
constexpr int kStartsPerTurn = 16;

}  // namespace

Reconciler::Reconciler(net::Loop& loop, DataDir& data, const Machine& machine, const EngineOptions& engine,
                       std::function<void()> on_change)
    : volumes_(data),
      processes_(make_process_driver(loop)),
      containers_(make_container_driver(loop, engine, data.identity().agent, [this] { reconcile_soon(); })),
      lifecycle_({.gpus = gpu_devices(machine.capacity.count("gpu")), .check_order = check_order}),
      context_{.loop = loop,
               .data = data,
               .volumes = volumes_,
               .processes = *processes_,
               .containers = *containers_,
               .lifecycle = lifecycle_,
               .node_name = machine.name,
               .node_address = machine.address,
               .host_network = engine.network == "host",
               .has_gpus = machine.capacity.count("gpu") > 0,
               .on_change = [this] { reconcile_soon(); }},
      on_change_(std::move(on_change)),
      reconcile_timer_(loop) {}

Result<> Reconciler::adopt_pods() {
  for (const fs::path& dir : entries_of(context_.data.pods())) {
    if (!is_there(dir / kPodFile)) {  // The agent died while it made the directory, before anything ran.
      if (auto gone = context_.data.discard(dir); !gone) return gone;
      continue;
    }
    Result<PodRecord> record = load<PodRecord>(dir / kPodFile);
    if (!record) return propagate(record);
    if (!record->order.pod) return invalid("{} is damaged: it lacks the pod's order", (dir / kPodFile).string());
    const PodId id = record->order.id;
    const lifecycle::Effects effects = lifecycle_.adopt(std::move(*record), now());
    runners_[id] = std::make_unique<PodRunner>(context_, id);
    carry_out(effects);
  }
  return {};
}

void Reconciler::assign(Assignment assignment) {
  lifecycle_.assign(std::move(assignment));
  reconcile();
}

Report Reconciler::report() const {
  return {.pods = lifecycle_.statuses(), .volumes = volumes_.present(), .runs_containers = containers_->available()};
}

void Reconciler::refresh_logs(const std::string& pod_name, std::function<void()> done) {
  for (const auto& [id, pod] : runners_) {
    if (pod->order().name == pod_name && pod->run() != nullptr) return pod->run()->refresh_logs(std::move(done));
  }
  done();
}

void Reconciler::reconcile_soon() {
  if (std::exchange(reconcile_due_, true)) return;
  reconcile_timer_.set({}, [this] {
    reconcile_due_ = false;
    reconcile();
    on_change_();
  });
}

void Reconciler::reconcile() {
  carry_out(lifecycle_.reconcile(now()));
  carry_out(lifecycle_.start_ready(now(), kStartsPerTurn));
}

void Reconciler::carry_out(const lifecycle::Effects& effects) {
  using Do = lifecycle::Effect::Type;
  for (const lifecycle::Effect& effect : effects) {
    if (effect.type == Do::DeleteVolume) {
      volumes_.remove(effect.id);
      continue;
    }
    if (effect.type == Do::Add) runners_[effect.id] = std::make_unique<PodRunner>(context_, effect.id);
    runners_.at(effect.id)->carry_out(effect);
    if (effect.type == Do::Remove) runners_.erase(effect.id);
  }
}

}  // namespace berth::agent
