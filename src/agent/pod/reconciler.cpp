#include "agent/pod/reconciler.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "agent/clock.h"
#include "agent/drivers/container/container_driver.h"
#include "agent/drivers/process/process_driver.h"
#include "agent/drivers/process/shim_search.h"
#include "agent/pod/gpus.h"
#include "agent/pod/launch.h"
#include "agent/public_id.h"
#include "agent/records.h"
#include "lifecycle/programs.h"
#include "os/directories.h"

namespace berth::agent {
namespace {

/// Each start waits for the disk, so a long list is started in batches, between which heartbeats can be sent.
constexpr int kStartsPerTurn = 16;
/// Above every id that a pod's name can hold.
constexpr PodId kFirstSpareId = PodId{1} << 40;

Result<PodRecord> load_pod_record(const fs::path& dir) {
  Result<PodRecord> record = load<PodRecord>(dir / kPodFile);
  if (record && (!record->order.pod || record->order.name != dir.filename()))
    return invalid("{} is damaged: it lacks the pod's order", (dir / kPodFile).string());
  return record;
}

/// The order for the pod, or the task, that has a directory of that name.
std::optional<PodOrder> order_named(const Assignment& assignment, const std::string& name) {
  const auto pod = std::ranges::find(assignment.run, name.substr(0, name.find('.')), &PodOrder::name);
  if (pod == assignment.run.end()) return std::nullopt;
  if (pod->name == name) return *pod;
  if (!check_order(*pod, {})) return std::nullopt;
  for (const PodId id : lifecycle::task_ids(*pod)) {
    if (PodOrder task = lifecycle::task_order(*pod, id); task.name == name) return task;
  }
  return std::nullopt;
}

}  // namespace

Reconciler::Reconciler(net::Loop& loop, DataDir& data, const Machine& machine, const EngineOptions& engine,
                       std::function<void()> on_change, HostVolumes host_volumes)
    : volumes_(data),
      kept_(loop, data),
      processes_(make_process_driver(loop)),
      containers_(make_container_driver(loop, engine,
                                        {.agent_id = data.identity().agent,
                                         .images_file = data.root() / "images.json",
                                         .has_pod_of = [this](const std::string& image) { return has_pod_of(image); },
                                         .on_change = [this] { reconcile_soon(); }})),
      artifacts_(loop, data.root() / "artifacts"),
      inputs_(data.root() / "inputs.json"),
      names_(machine.has_names
                 ? std::make_unique<NodeNames>(loop, data.root() / "names.json",
                                               "berth_" + public_id_of(data.identity().agent).substr(0, 8),
                                               [this] { reconcile_soon(); })
                 : nullptr),
      lifecycle_({.gpus = gpu_devices(machine.capacity.count("gpu")), .check_order = check_order}),
      context_{.loop = loop,
               .data = data,
               .volumes = volumes_,
               .kept = kept_,
               .host_volumes = std::move(host_volumes),
               .processes = *processes_,
               .containers = *containers_,
               .artifacts = artifacts_,
               .inputs = inputs_,
               .names = names_.get(),
               .lifecycle = lifecycle_,
               .node_name = machine.name,
               .node_address = machine.address,
               .publish_address = machine.publish_address,
               .host_network = engine.network == "host",
               .has_gpus = machine.capacity.count("gpu") > 0,
               .on_change = [this] { reconcile_soon(); },
               .run_of = [this](PodId id) { return runners_.contains(id) ? runners_.at(id)->run() : nullptr; }},
      on_change_(std::move(on_change)),
      reconcile_timer_(loop) {}

Result<> Reconciler::adopt_pods() {
  const std::map<fs::path, pid_t> shims = shims_without_fifo(context_.data.pods());
  for (const auto& [dir, shim] : shims) {
    if (auto made = make_directory(dir); !made) spdlog::warn("{}", made.error().message);
  }
  std::vector<fs::path> directories = entries_of(context_.data.pods());
  std::ranges::sort(directories);  // A pod then comes before its tasks, which need it.
  for (const fs::path& dir : directories) {
    if (Result<PodRecord> record = load_pod_record(dir)) {
      adopt(std::move(*record));
    } else if (is_there(dir / kPodFile) || shims.contains(dir) || UnrecordedPod::was_launched(dir)) {
      set_aside(dir, record.error().message);
    } else if (auto gone = context_.data.discard(dir); !gone) {  // The agent died before anything ran in it.
      spdlog::warn("{}", gone.error().message);
    }
  }
  forward_to_local_pods();
  return {};
}

void Reconciler::adopt(PodRecord record) {
  const PodId id = record.order.id;
  volumes_.mend(record.order);
  const lifecycle::Effects effects = lifecycle_.adopt(std::move(record), now());
  runners_[id] = std::make_unique<PodRunner>(context_, id);
  carry_out(effects);
}

void Reconciler::set_aside(const fs::path& dir, const std::string& problem) {
  const std::string name = dir.filename();
  const bool moved = rename((dir / kPodFile).c_str(), (dir / kDamagedPodFile).c_str()) == 0;
  warnings_[name] = fmt::format("{}; {}the pod's record is made anew from the server's", problem,
                                moved ? fmt::format("it is set aside as {}, and ", kDamagedPodFile) : "");
  spdlog::warn("{}", warnings_[name]);
  unrecorded_.try_emplace(name, dir, *processes_, *containers_);
}

void Reconciler::adopt_unrecorded(const Assignment& assignment) {
  PodId spare_id = kFirstSpareId;
  while (!unrecorded_.empty()) {
    const auto& [name, pod] = *unrecorded_.begin();
    const std::optional<PodOrder> order = order_named(assignment, name);
    const bool listed = order.has_value();
    PodId id = listed ? order->id : name.find('.') == std::string::npos ? pod_id_in(name).value_or(0) : 0;
    if (id == 0 || runners_.contains(id)) id = spare_id++;
    const bool usable = listed && id == order->id && (lifecycle::is_task(id) || check_order(*order, lifecycle_.pods()));
    std::optional<PodRecord> resumed = usable ? pod.record_to_resume(*order) : std::nullopt;
    PodRecord record = resumed ? *resumed : pod.record_to_stop(id);
    unrecorded_.erase(unrecorded_.begin());
    adopt(std::move(record));
    if (resumed) {
      carry_out({{lifecycle::Effect::Type::Save, id}});
    } else {
      unknown_.insert(id);
    }
  }
}

void Reconciler::assign(Assignment assignment) {
  adopt_unrecorded(assignment);
  std::erase_if(assignment.stopping, [&](PodId id) { return unknown_.contains(id); });
  lifecycle_.assign(std::move(assignment));
  reconcile();
}

void Reconciler::take_inputs(std::vector<Input> inputs) {
  const std::set<InputKey> changed = inputs_.update(std::move(inputs), wants());
  for (const auto& [id, runner] : runners_) {
    if (std::ranges::any_of(runner->wants(), [&](const InputKey& key) { return changed.contains(key); }))
      runner->on_inputs_changed();
  }
}

void Reconciler::take_names(NamesUpdate update) {
  if (!names_ || !names_->take(std::move(update))) return;
  for (const auto& [id, runner] : runners_) {
    if (runner->run() != nullptr) runner->on_names_changed();
  }
}

void Reconciler::forward_to_local_pods() {
  if (!names_) return;
  std::map<PodId, LocalPod> pods;
  for (const auto& [id, runner] : runners_) {
    if (!lifecycle::is_task(id) && runner->order().pod->has_ports()) pods[id] = runner->as_local_pod();
  }
  names_->set_local_pods(std::move(pods));
}

std::set<InputKey> Reconciler::wants() const {
  std::set<InputKey> all;
  for (const auto& [id, runner] : runners_) all.insert(runner->wants().begin(), runner->wants().end());
  return all;
}

Report Reconciler::report() const {
  Report report{.pods = lifecycle_.statuses(),
                .volumes = volumes_.present(),
                .runs_containers = containers_->available(),
                .warnings = volumes_.warnings()};
  if (names_ && !names_->problem().empty()) report.warnings.push_back(names_->problem());
  for (const auto& [name, warning] : warnings_) report.warnings.push_back(warning);
  for (const auto& [id, runner] : runners_) {
    if (!runner->warning().empty()) report.warnings.push_back(runner->warning());
  }
  return report;
}

void Reconciler::refresh_logs(const std::string& pod_name, std::function<void()> done) {
  const PodRunner* runner = find(pod_name);
  runner != nullptr && runner->run() != nullptr ? runner->run()->refresh_logs(std::move(done)) : done();
}

const PodRunner* Reconciler::find(const std::string& name) const {
  const auto found = std::ranges::find(runners_, name, [](const auto& runner) { return runner.second->order().name; });
  return found == runners_.end() ? nullptr : found->second.get();
}

bool Reconciler::has_pod_of(const std::string& image) const {
  return std::ranges::any_of(runners_, [&](const auto& runner) { return runner.second->order().pod->image == image; });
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
  forward_to_local_pods();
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
    if (effect.type != Do::Remove) continue;
    warnings_.erase(runners_.at(effect.id)->dir().filename());
    unknown_.erase(effect.id);
    runners_.erase(effect.id);
  }
}

}  // namespace berth::agent
