#include "agent/pod/launch.h"

#include <algorithm>
#include <cstdlib>

#include "agent/pod/expansion.h"
#include "agent/pod/gpus.h"
#include "agent/safe_name.h"
#include "lifecycle/programs.h"
#include "model/file_names.h"
#include "model/file_place.h"
#include "model/published_address.h"
#include "model/tasks.h"
#include "model/text.h"

namespace berth::agent {
namespace {

using Environment = std::map<std::string, std::string>;

/// Where a container finds the directory that all the programs of its pod have.
constexpr const char* kSharedMount = "/berth/shared";

std::string inherited(const char* variable, const char* otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : otherwise;
}

void add_identity(Environment& env, const PodOrder& order, const PodContext& context) {
  env["BERTH_POD"] = context.pod.name;
  if (const Task* task = lifecycle::task_in(*context.pod.pod, order.id)) env["BERTH_TASK"] = task->name;
  env["BERTH_NODE"] = context.node;
  env["BERTH_DEPLOYMENT"] = name_in(order.deployment);
  env["BERTH_PROJECT"] = project_in(order.deployment);
  env["BERTH_REPLICA"] = std::to_string(order.replica);
}

void add_network(Launch& launch, const PodOrder& order, const PodContext& context) {
  const bool holds = lifecycle::number_of(order.id) == lifecycle::kNetworkHolderNumber;
  const bool is_apart = lifecycle::is_task(order.id) && !holds && !order.pod->network.mode.empty();
  const bool joins = !holds && !is_apart && shares_network(*context.pod.pod) && !is_on_host_network(order, context);
  const SharedNetwork shared = context.network.value_or(SharedNetwork());
  if (!launch.container) {
    launch.hosts_file = context.hosts_file;
    if (joins) launch.network_namespace = fmt::format("/proc/{}/ns/net", shared.pid);
    return;
  }
  launch.container->holds_network = holds;
  launch.container->network = joins ? NetworkSettings{"container:" + shared.container} : order.pod->network;
  if (!joins) launch.container->network.extra_hosts.insert(context.hosts.begin(), context.hosts.end());
  if (joins || is_apart || is_on_host_network(order, context)) return;
  if (order.pod->image_ports) launch.container->image_ports_address = context.publish_address;
  for (const Port& port : context.pod.pod->ports) {
    const auto host = context.ports.find(port.port);
    if (host == context.ports.end() || port.publish == Publish::None) continue;
    launch.container->published.push_back({listening_port(port, host->second, false), host->second,
                                           published_address(port, context.publish_address), port.protocol});
  }
}

void add_port_variables(Launch& launch, Environment& defaults, const PodOrder& order, const PodContext& context) {
  const std::vector<Port>& ports = context.pod.pod->ports;
  for (const Port& port : ports) {
    const auto host = context.ports.find(port.port);
    if (host == context.ports.end()) continue;
    const std::string own = std::to_string(listening_port(port, host->second, is_on_host_network(order, context)));
    launch.env[fmt::format("PORT_{}", port.port)] = own;
    launch.env[host_port_variable(port.port)] = std::to_string(host->second);
    // With `expand`, or in a task, a PORT under `env` is kept, since it can name one of the other ports.
    if (&port == &ports.front() && !order.pod->leaves_port_variable)
      (order.pod->expand || lifecycle::is_task(order.id) ? defaults : launch.env)["PORT"] = own;
  }
}

void add_volumes(Launch& launch, const PodTemplate& pod, const PodContext& context) {
  for (const Mount& mount : pod.volumes) {
    const bool is_own = !mount.name.empty() && mount.of.empty();
    std::string source = directory_of(mount, context);  // A process sees it where it is.
    if (is_own) launch.volumes.push_back(source);
    if (!mount.subpath.empty()) source += '/' + mount.subpath;
    if (mount.path.empty() && (mount.subpath.empty() || !launch.container))
      launch.env[volume_variable(mount.name + mount.host_volume)] = launch.container ? mount.mount : source;
    if (launch.container) launch.container->binds.push_back({source, mount.mount, mount.readonly, !mount.name.empty()});
    if (!launch.container && pod.own_mounts && !mount.mount.empty())
      launch.mounts.push_back({source, mount.mount, mount.readonly});
  }
  if (context.pod.pod->tasks.empty()) return;
  const std::string shared = launch.volumes.emplace_back(context.pod_dir / "scratch" / ".shared");
  launch.env["BERTH_SHARED_DIR"] = launch.container ? kSharedMount : shared;
  if (launch.container) launch.container->binds.push_back({shared, kSharedMount, false, true});
}

void add_mounted_files(Launch& launch, const PodTemplate& pod, const PodContext& context) {
  for (std::size_t i = 0; launch.container && i < pod.files.size(); ++i) {
    const Result<FilePlace> place = place_in_pod(pod, pod.files[i].path, pod.files[i].volume);
    if (place && place->volume == nullptr)
      launch.container->binds.push_back({mounted_file(context, i), '/' + place->relative, false, true});
  }
}

/// The names without `BERTH_` are those that PyTorch reads, and `env` may set them otherwise.
void add_gang(Launch& launch, Environment& defaults, const PodOrder& order) {
  if (order.gang.empty()) return;
  launch.env["BERTH_GANG_RANK"] = defaults["RANK"] = std::to_string(order.replica);
  launch.env["BERTH_GANG_SIZE"] = defaults["WORLD_SIZE"] = std::to_string(order.gang.size());
  launch.env["BERTH_GANG_ADDRESSES"] = join(order.gang, ",");
  defaults["MASTER_ADDR"] = order.gang.front();
  defaults["MASTER_PORT"] = std::to_string(order.gang_port);
}

void add_gpus(Launch& launch, Environment& defaults, const PodContext& context) {
  // NVIDIA's runtime and hook read this. Its images set it to `all`.
  constexpr const char* kDevicesToMount = "NVIDIA_VISIBLE_DEVICES";
  if (context.gpus.empty()) {
    if (context.has_gpus) defaults.emplace(kGpuVariable, "");
    if (context.has_gpus && launch.container) defaults.emplace(kDevicesToMount, "void");
  } else if (launch.container) {
    launch.container->gpus = context.gpus;
    launch.env[kDevicesToMount] = join(context.gpus, ",");
    // It has only its own devices, and they are numbered afresh.
    launch.env[kGpuVariable] = join(numbered_devices(std::ssize(context.gpus)), ",");
  } else {
    launch.env[kGpuVariable] = join(context.gpus, ",");
    defaults.emplace("CUDA_DEVICE_ORDER",
                     "PCI_BUS_ID");  // So that a number means the device that it does to an engine.
  }
}

void expand(Launch& launch, Environment& own, Expansion expansion) {
  const auto fill_each = [&](std::vector<std::string>& words) {
    for (std::string& word : words) word = expansion.fill(word);
  };
  fill_each(launch.command);
  fill_each(launch.check);
  if (launch.container) {
    fill_each(launch.container->args);
    if (launch.container->settings.registry_secret.empty())
      launch.container->registry_login = expansion.fill(launch.container->registry_login);
  }
  for (auto& [name, value] : own) value = expansion.fill(value, name);
}

/// These are shown in messages and by the engine, so `expansion` must know no secret.
void expand_settings(ContainerLaunch& container, Expansion expansion) {
  container.image = expansion.fill(container.image);
  container.network.hostname = expansion.fill(container.network.hostname);
  for (std::string& server : container.network.dns) server = expansion.fill(server);
  for (auto& [name, value] : container.settings.labels) value = expansion.fill(value);
}

Result<> check_paths(const PodTemplate& program) {
  const auto check_relative = [](const std::string& path, std::string_view within) -> Result<> {
    if (path.empty() || is_relative_directory(path)) return {};
    return invalid("{} is not within {}", quote(path), within);
  };
  for (const Mount& mount : program.volumes) {
    if (!mount.name.empty() && !is_volume_name(mount.name))
      return invalid("{} is not a volume's name", quote(mount.name));
    if (auto within = check_relative(mount.subpath, "its volume"); !within) return within;
  }
  for (const std::string& directory : program.directories) {
    if (auto within = check_relative(directory, "the working directory"); !within) return within;
  }
  return {};
}

}  // namespace

Result<> check_order(const PodOrder& order, const lifecycle::NodeLifecycle::Pods& pods) {
  if (!order.pod) return invalid("its order says nothing of what to run");
  if (!is_safe_name(order.name)) return invalid("{} is not a pod's name", quote(order.name));
  if (lifecycle::is_task(order.id) || order.pod->tasks.size() > kMostTasks) return invalid("its order is out of range");
  if (auto safe = check_paths(*order.pod); !safe) return safe;
  for (const Task& task : order.pod->tasks) {
    if (!is_safe_name(task.name)) return invalid("{} is not a task's name", quote(task.name));
    if (auto safe = check_paths(task.program); !safe) return safe;
  }
  if (order.pod->binds() && order.volume == 0) return invalid("its order gives its volumes no id");
  if (std::ranges::any_of(pods, [&](const auto& other) { return other.second.order().name == order.name; }))
    return invalid("another pod on this node has its name");
  return {};
}

fs::path work_directory(const PodOrder& order, const PodContext& context) {
  const Task* task = lifecycle::task_in(*context.pod.pod, order.id);
  return context.pod_dir /
         (task == nullptr || shares_work_directory(*context.pod.pod, *task) ? "work" : "work." + task->name);
}

bool is_on_host_network(const PodOrder& order, const PodContext& context) {
  const PodTemplate& pod = *context.pod.pod;
  return pod.driver() == Driver::Process || order.pod->network.mode == kHostNetwork ||
         (context.host_network && pod.network.mode.empty());
}

int listening_port(const Port& port, int host, bool on_host_network) {
  return on_host_network || port.publish != Publish::Mapped ? host : port.to != 0 ? port.to : port.port;
}

fs::path directory_of(const Mount& mount, const PodContext& context) {
  if (!mount.path.empty()) return mount.path;
  if (!mount.of.empty()) return context.borrowed_dir / mount.name;
  if (!mount.host_volume.empty()) {
    const auto offered = context.host_volumes->find(mount.host_volume);
    const bool allowed = offered != context.host_volumes->end() && (mount.readonly || !offered->second.readonly);
    return allowed ? offered->second.path : "";
  }
  return (mount.binds() ? context.volume_dir : context.pod_dir / "scratch") / mount.name;
}

fs::path mounted_file(const PodContext& context, std::size_t index) {
  return context.program_dir / "files" / std::to_string(index);
}

std::string host_port_variable(int port) { return fmt::format("HOST_PORT_{}", port); }

Launch launch_for(const PodOrder& order, const PodContext& context) {
  const PodTemplate& pod = *order.pod;
  Launch launch{.command = pod.command,
                .user = pod.user,
                .work_dir = work_directory(order, context),
                .stop_grace = pod.stop_grace,
                .cpu_limit = pod.limits.cpu.value_or(pod.own_resources().cpu),
                .memory_limit = pod.limits.memory.value_or(pod.own_resources().memory),
                .directories = pod.directories,
                .stop_signal = pod.stop_signal};
  if (context.check != nullptr) launch.check = context.check->command;
  // In order of precedence, the environment is what `launch.env` gathers here, the deployment's `env`, and `defaults`.
  Environment defaults;
  if (pod.driver() == Driver::Container) {
    launch.container = {.image = pod.image,
                        .pod = order.name,
                        .args = pod.args,
                        .pull = pod.pull,
                        .settings = pod.container,
                        .registry_login = pod.container.registry_login};
    if (const auto login = order.secrets.find(pod.container.registry_secret); login != order.secrets.end())
      launch.container->registry_login = login->second;
  } else {
    launch.env["BERTH_WORK_DIR"] = launch.work_dir;
    launch.command.insert(launch.command.end(), pod.args.begin(), pod.args.end());
    defaults = {{"PATH", inherited("PATH", "/usr/local/bin:/usr/bin:/bin")},
                {"HOME", launch.work_dir},
                {"LANG", inherited("LANG", "C.UTF-8")}};
  }
  if (!launch.command.empty()) launch.written_program = launch.command.front();
  if (!launch.check.empty()) launch.written_check = launch.check.front();
  launch.env.insert(context.file_variables.begin(), context.file_variables.end());
  for (const auto& [name, value] : order.secrets) {
    if (std::ranges::count(pod.secrets, name) > 0) launch.env[name] = value;
  }
  add_identity(launch.env, order, context);
  add_network(launch, order, context);
  add_port_variables(launch, defaults, order, context);
  add_volumes(launch, pod, context);
  add_mounted_files(launch, pod, context);
  add_gpus(launch, defaults, context);
  if (const std::int64_t share = pod.own_resources().gpu_share; share > 0)
    launch.env["BERTH_GPU_SHARE"] = spell_gpus(share);
  add_gang(launch, defaults, order);
  Environment own = pod.env;
  if (pod.expand) expand(launch, own, Expansion(launch.env, pod.env, defaults, order.node));
  if (pod.expand && launch.container) {
    Environment shown = launch.env;
    for (const std::string& name : pod.secrets) shown.erase(name);
    expand_settings(*launch.container, Expansion(shown, pod.env, defaults, order.node));
  }
  launch.env.merge(own);
  launch.env.merge(defaults);
  return launch;
}

}  // namespace berth::agent
