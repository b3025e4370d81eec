#include "agent/metering/sampler.h"

#include "agent/kernel/process_table.h"
#include "agent/metering/machine.h"
#include "lifecycle/programs.h"

namespace berth::agent {
namespace {

/// The kernel counts CPU time in ticks of 10 ms.
constexpr Duration kShortestWindow = 500ms;
constexpr Duration kSizingInterval = 30s;

Millicores rate(Duration cpu_time, Duration elapsed) {
  return {elapsed > 0ms ? std::max(cpu_time, 0ms) * 1000 / elapsed : 0};
}

BitsPerSecond rate(Bytes traffic, Duration elapsed) {
  return {elapsed > 0ms ? std::max<std::int64_t>(traffic.value, 0) * 8000 / elapsed.count() : 0};
}

/// A driver reports 0 until it has a reading, and an adopted run's first reading covers its whole life, so the first
/// step up from 0 is not counted.
Bytes traffic_between(const Consumption& before, const Consumption& after) {
  return {before.traffic.value > 0 ? after.traffic.value - before.traffic.value : 0};
}

/// A program that runs has memory, so none means no reading. CPU time that falls means another run.
bool are_of_one_run(const Consumption& before, const Consumption& after) {
  return before.memory.value > 0 && after.memory.value > 0 && after.cpu_time >= before.cpu_time;
}

}  // namespace

Sampler::Sampler(fs::path data_dir) : data_dir_(std::move(data_dir)) {}

std::optional<Sample> Sampler::take(const Reconciler& node) {
  const Steady::time_point time = Steady::now();
  const Duration elapsed = std::chrono::floor<Duration>(time - sampled_at_.value_or(time));
  if (sampled_at_ && elapsed < kShortestWindow) return std::nullopt;
  sampled_at_ = time;

  refresh_sizes(node);
  const MachineUse machine = read_machine_use(data_dir_);
  const Duration busy = machine.cpu_time - std::exchange(machine_cpu_time_, machine.cpu_time);
  const Bytes traffic = links_.advance(read_links());
  return Sample{
      elapsed, {rate(busy, elapsed), machine.memory, machine.disk, rate(traffic, elapsed)}, sample_pods(node, elapsed)};
}

std::vector<PodSample> Sampler::sample_pods(const Reconciler& node, Duration elapsed) {
  std::map<PodId, Consumption> before = std::exchange(consumed_, {});
  if (node.pods().empty()) return {};
  const ProcessTable processes;
  std::vector<PodSample> samples;
  for (const auto& [id, pod] : node.pods()) {
    const Consumption consumed = pod->run() != nullptr ? pod->run()->measure(processes) : Consumption{};
    consumed_[id] = consumed;
    Resources use{rate(consumed.cpu_time - before[id].cpu_time, elapsed), consumed.memory, sizes_[id],
                  rate(traffic_between(before[id], consumed), elapsed)};
    if (!lifecycle::is_task(id)) {
      samples.push_back({id, pod->order().pod->resources, use, are_of_one_run(before[id], consumed)});
    } else if (const auto whole = std::ranges::find(samples, lifecycle::pod_of(id), &PodSample::id);
               whole != samples.end()) {
      // Each container on a shared network reports all of its traffic.
      use.network.value = std::max<std::int64_t>(0, use.network.value - whole->use.network.value);
      whole->use.add(use);
    }
  }
  return samples;
}

void Sampler::refresh_sizes(const Reconciler& node) {
  if (sizing_.valid() && sizing_.wait_for(0s) == std::future_status::ready) sizes_ = sizing_.get();
  if (sizing_.valid() || node.pods().empty() || Steady::now() < next_sizing_) return;
  next_sizing_ = Steady::now() + kSizingInterval;

  // By path, so that a volume counts once while it passes from one pod to the next.
  std::map<fs::path, PodId> owners;
  for (const auto& [id, pod] : node.pods()) {
    owners[pod->dir()] = id;
    if (pod->order().volume != 0) owners[node.volumes().path_of(pod->order().volume)] = id;
  }
  sizing_ = std::async(std::launch::async, [owners = std::move(owners)] {
    Sizes sizes;
    for (const auto& [path, id] : owners) sizes[id].value += size_of_tree(path).value;
    return sizes;
  });
}

}  // namespace berth::agent
