#include "agent/pod/launch.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "agent/pod/expansion.h"
#include "agent/pod/gpus.h"
#include "agent/safe_name.h"
#include "model/file_names.h"
#include "model/file_place.h"
#include "model/published_address.h"
#include "model/text.h"

namespace berth::agent {
namespace {

using Environment = std::map<std::string, std::string>;

std::string inherited(const char* variable, const char* otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : otherwise;
}

std::string volume_variable(std::string name) {
  for (char& letter : name) letter = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return "VOLUME_" + name;
}

void add_identity(Environment& env, const PodOrder& order, const PodContext& context) {
  env["BERTH_POD"] = order.name;
  env["BERTH_NODE"] = context.node;
  env["BERTH_DEPLOYMENT"] = name_in(order.deployment);
  env["BERTH_PROJECT"] = project_in(order.deployment);
  env["BERTH_REPLICA"] = std::to_string(order.replica);
}

void add_ports(Launch& launch, Environment& defaults, const PodTemplate& pod, const PodContext& context) {
  const bool published = launch.container && !context.host_network;
  for (const Port& port : pod.ports) {
    const auto host = context.ports.find(port.port);
    if (published && host != context.ports.end())
      launch.container->published.push_back(
          {port.port, host->second, published_address(port, context.publish_address)});
  }
  for (const auto& [port, host] : context.ports) {
    const std::string own = std::to_string(published ? port : host);
    launch.env[fmt::format("PORT_{}", port)] = own;
    launch.env[host_port_variable(port)] = std::to_string(host);
    // With `expand`, a PORT under `env` is kept, since it can name one of the other ports.
    if (!pod.ports.empty() && port == pod.ports.front().port) (pod.expand ? defaults : launch.env)["PORT"] = own;
  }
}

void add_volumes(Launch& launch, const PodTemplate& pod, const PodContext& context) {
  for (const Mount& mount : pod.volumes) {
    std::string source = mount.path;  // A process sees the host's paths where they are.
    if (!mount.name.empty()) {
      source = directory_of(mount, context);
      launch.volumes.push_back(source);
      if (!mount.subpath.empty()) source += '/' + mount.subpath;
      if (mount.subpath.empty() || !launch.container)
        launch.env[volume_variable(mount.name)] = launch.container ? mount.mount : source;
    }
    if (launch.container) launch.container->binds.push_back({source, mount.mount, mount.readonly, !mount.name.empty()});
  }
}

void add_mounted_files(Launch& launch, const PodTemplate& pod, const PodContext& context) {
  for (std::size_t i = 0; launch.container && i < pod.files.size(); ++i) {
    const Result<FilePlace> place = place_in_pod(pod, pod.files[i].path, pod.files[i].volume);
    if (place && place->volume == nullptr)
      launch.container->binds.push_back({mounted_file(context, i), '/' + place->relative, false, true});
  }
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
  if (launch.container) fill_each(launch.container->args);
  for (auto& [name, value] : own) value = expansion.fill(value, name);
}

}  // namespace

Result<> check_order(const PodOrder& order, const lifecycle::NodeLifecycle::Pods& pods) {
  if (!order.pod) return invalid("its order says nothing of what to run");
  if (!is_safe_name(order.name)) return invalid("{} is not a pod's name", quote(order.name));
  for (const Mount& mount : order.pod->volumes) {
    if (!mount.name.empty() && !is_volume_name(mount.name))
      return invalid("{} is not a volume's name", quote(mount.name));
    if (!mount.subpath.empty() && !is_relative_directory(mount.subpath))
      return invalid("{} is not within its volume", quote(mount.subpath));
  }
  for (const std::string& directory : order.pod->directories) {
    if (!is_relative_directory(directory)) return invalid("{} is not within the working directory", quote(directory));
  }
  if (order.pod->binds() && order.volume == 0) return invalid("its order gives its volumes no id");
  if (std::ranges::any_of(pods, [&](const auto& other) { return other.second.order().name == order.name; }))
    return invalid("another pod on this node has its name");
  return {};
}

fs::path directory_of(const Mount& mount, const PodContext& context) {
  return (mount.binds() ? context.volume_dir : context.pod_dir / "scratch") / mount.name;
}

fs::path mounted_file(const PodContext& context, std::size_t index) {
  return context.pod_dir / "files" / std::to_string(index);
}

std::string host_port_variable(int port) { return fmt::format("HOST_PORT_{}", port); }

Launch launch_for(const PodOrder& order, const PodContext& context) {
  const PodTemplate& pod = *order.pod;
  Launch launch{.command = pod.command,
                .user = pod.user,
                .work_dir = work_directory(context),
                .stop_grace = pod.stop_grace,
                .cpu_limit = pod.resources.cpu,
                .memory_limit = pod.resources.memory,
                .directories = pod.directories,
                .stop_signal = pod.stop_signal};
  if (pod.healthcheck) launch.check = pod.healthcheck->command;
  // In order of precedence, the environment is what `launch.env` gathers here, the deployment's `env`, and `defaults`.
  Environment defaults;
  if (pod.driver() == Driver::Container) {
    launch.container = {.image = pod.image, .pod = order.name, .args = pod.args, .pull = pod.pull};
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
  for (const auto& [name, value] : order.secrets) launch.env[name] = value;
  add_identity(launch.env, order, context);
  add_ports(launch, defaults, pod, context);
  add_volumes(launch, pod, context);
  add_mounted_files(launch, pod, context);
  add_gpus(launch, defaults, context);
  Environment own = pod.env;
  if (pod.expand) expand(launch, own, Expansion(launch.env, pod.env, defaults, order.node));
  launch.env.merge(own);
  launch.env.merge(defaults);
  return launch;
}

}  // namespace berth::agent
