#include "agent/pod/unrecorded_pod.h"

#include <algorithm>
#include <array>

#include "agent/clock.h"
#include "agent/drivers/container/records.h"
#include "agent/drivers/process/shim.h"
#include "agent/pod/gpus.h"
#include "agent/pod/launch.h"
#include "model/text.h"

namespace berth::agent {

bool UnrecordedPod::was_launched(const fs::path& dir) {
  return std::ranges::any_of(std::array{shim::kLaunchFile, shim::kControlFile, shim::kEndingFile, kContainerFile},
                             [&](std::string_view file) { return is_there(dir / file); });
}

UnrecordedPod::UnrecordedPod(fs::path dir, PodDriver& processes, PodDriver& containers)
    : dir_(std::move(dir)),
      is_container_(is_there(dir_ / kContainerFile)),
      run_((is_container_ ? containers : processes).adopt(dir_, [this](const Ending& /*stored*/) {
        ended_ = true;
        run_.reset();
      })) {
  run_->watch({.on_progress = [](const std::string& /*progress*/) {}, .on_start = [] {}, .on_exit = [] {}});
}

std::optional<PodRecord> UnrecordedPod::record_to_resume(const PodOrder& order) const {
  PodRecord record{.order = order, .status = {.id = order.id}, .started = true, .running = true, .started_at = now()};
  record.launching = order.pod->driver() == Driver::Container;
  if (!record.launching) record.status.state = PodState::Running;

  // What a process was given is in its environment.
  std::map<std::string, std::string> env = load<Launch>(dir_ / shim::kLaunchFile).value_or(Launch()).env;
  for (const std::string& name : order.pod->secrets) {
    if (env.contains(name)) record.order.secrets.try_emplace(name, env[name]);
  }
  if (const std::int64_t gpus = (order.pod->own_resources().gpu_milli() + kWholeGpu - 1) / kWholeGpu; gpus > 0) {
    record.gpus = split(env[kGpuVariable], ',');
    if (std::ssize(record.gpus) != gpus) return std::nullopt;
  }
  for (const Port& port : order.pod->ports) {
    const auto host = static_cast<int>(to_integer(env[host_port_variable(port.port)]).value_or(port.host));
    record.status.ports[port.port] = host;
    if (host != 0) continue;
    record.status.ports.clear();  // The next launch chooses them.
    return ended_ ? std::optional(record) : std::nullopt;
  }
  return record;
}

PodRecord UnrecordedPod::record_to_stop(PodId id) const {
  // The image only selects the driver, which has its own record of how to stop the run.
  const PodTemplate unknown{.image = is_container_ ? "unknown" : ""};
  return {.order = {.id = id, .name = dir_.filename(), .pod = std::make_shared<PodTemplate>(unknown)},
          .status = {.id = id, .state = PodState::Stopping},
          .running = true};
}

}  // namespace berth::agent
