#include "model/tasks.h"

namespace berth {
namespace {

void raise_to(Resources& peak, const Resources& other) {
  for (const Dimension d : kDimensions) peak[d] = std::max(peak[d], other[d]);
  peak.gpu_share = std::max(peak.gpu_share, other.gpu_share);
  for (const auto& [name, count] : other.countable) peak.countable[name] = std::max(peak.count(name), count);
}

/// A list or a single value of the task's own replaces the pod's, maps are merged, and a flag holds if either sets it.
void inherit_settings(ContainerSettings& own, const ContainerSettings& pod) {
  const auto unless_set = [](auto& value, const auto& inherited) {
    if (value == std::remove_cvref_t<decltype(value)>()) value = inherited;
  };
  unless_set(own.work_dir, pod.work_dir);
  unless_set(own.privileged, pod.privileged);
  unless_set(own.cap_add, pod.cap_add);
  unless_set(own.cap_drop, pod.cap_drop);
  unless_set(own.security_opt, pod.security_opt);
  unless_set(own.devices, pod.devices);
  unless_set(own.shm_size, pod.shm_size);
  unless_set(own.read_only, pod.read_only);
  unless_set(own.init, pod.init);
  if (own.registry_secret.empty() && own.registry_login.empty())
    std::tie(own.registry_secret, own.registry_login) = std::tie(pod.registry_secret, pod.registry_login);
  own.tmpfs.insert(pod.tmpfs.begin(), pod.tmpfs.end());
  own.ulimits.insert(pod.ulimits.begin(), pod.ulimits.end());
  own.sysctls.insert(pod.sysctls.begin(), pod.sysctls.end());
  own.labels.insert(pod.labels.begin(), pod.labels.end());
}

void inherit(PodTemplate& program, const PodTemplate& pod) {
  program.image = pod.image;
  if (program.pull == PullPolicy::Missing) program.pull = pod.pull;
  if (program.user.empty()) program.user = pod.user;
  inherit_settings(program.container, pod.container);
  program.own_mounts = program.own_mounts || pod.own_mounts;
  program.expand = program.expand || pod.expand;
  for (const std::string& name : pod.secrets) {
    if (!program.env.contains(name)) program.secrets.push_back(name);
  }
  program.env.insert(pod.env.begin(), pod.env.end());
  program.directories.insert(program.directories.begin(), pod.directories.begin(), pod.directories.end());
  program.artifacts.insert(program.artifacts.begin(), pod.artifacts.begin(), pod.artifacts.end());
  std::vector<File> files;
  for (File file : pod.files) {
    const auto replaces_it = [&](const File& own) { return own.path == file.path && own.volume == file.volume; };
    file.on_change = kNothingOnChange;  // A signal that reloads the main program might kill this one.
    if (std::ranges::none_of(program.files, replaces_it)) files.push_back(std::move(file));
  }
  program.files.insert(program.files.begin(), files.begin(), files.end());
}

}  // namespace

bool is_on_pod_network(const PodTemplate& pod, const Task& task) {
  const bool is_container = task.inherits || task.program.driver() == Driver::Container;
  return pod.driver() == Driver::Container && pod.network.mode != kHostNetwork && task.program.network.mode.empty() &&
         (is_container || task.when == When::Beside);
}

bool shares_network(const PodTemplate& pod) {
  return std::ranges::any_of(pod.tasks, [&](const Task& task) { return is_on_pod_network(pod, task); });
}

bool shares_work_directory(const PodTemplate& pod, const Task& task) {
  return task.inherits && (task.program.user.empty() || task.program.user == pod.user);
}

PodTemplate program_of(const PodTemplate& pod, const Task& task) {
  PodTemplate program = task.program;
  if (task.inherits) inherit(program, pod);
  if (program.volumes.empty()) program.volumes = pod.volumes;
  // A process's volume may have no mount point, and then a container cannot have it.
  if (program.driver() == Driver::Container)
    std::erase_if(program.volumes, [](const Mount& volume) { return volume.mount.empty(); });
  if (!is_on_pod_network(pod, task) && program.network.mode.empty()) program.network.mode = kHostNetwork;
  if (task.when == When::Before && !program.time_limit) program.time_limit = pod.time_limit;
  if (task.when == When::After && !program.time_limit) program.time_limit = kAfterTaskTimeLimit;
  return program;
}

PodTemplate network_holder_of(const PodTemplate& pod) {
  return {
      .image = pod.image,
      .env = pod.env,
      .expand = pod.expand,
      .stop_signal = "SIGKILL",
      .pull = pod.pull == PullPolicy::Never ? PullPolicy::Never : PullPolicy::Missing,
      .network = pod.network,
      .container = {.registry_secret = pod.container.registry_secret, .registry_login = pod.container.registry_login},
      .image_ports = pod.image_ports};
}

Resources peak_request(const PodTemplate& pod) {
  Resources peak;
  Resources together = pod.own_resources();
  Resources started_beside;
  for (const Task& task : pod.tasks) {
    Resources alone = task.program.resources;
    if (task.when == When::Before) alone.add(started_beside);
    raise_to(peak, alone);
    if (task.when != When::Beside) continue;
    together.add(task.program.resources);
    if (!task.follows_main) started_beside.add(task.program.resources);
  }
  raise_to(peak, together);
  return peak;
}

}  // namespace berth
