#include "model/agent_level.h"

namespace berth {

// What every Nomad job now has is left out, so that a job that ran on an agent of level 0 still does, as it did then:
// a port for both protocols or with the host's number, no limit on CPU, and the directories in a volume.
int agent_level_for(const PodTemplate& pod) {
  const auto is_new_port = [](const Port& port) {
    return !port.address.empty() || port.to != 0 || port.protocol == PortProtocol::Udp;
  };
  const auto is_new_mount = [](const Mount& mount) {
    return !mount.subpath.empty() || !mount.host_volume.empty() || !mount.of.empty() || !mount.link.empty() ||
           mount.create;
  };
  const auto is_new_check = [](const HealthCheck& check) {
    return check.port != 0 || check.https || !check.method.empty() || !check.headers.empty();
  };
  const bool newer = pod.needs_preparing() || !pod.tasks.empty() || pod.sticky || pod.gang ||
                     pod.resources.gpu_share > 0 || pod.image_ports || pod.leaves_port_variable || pod.own_mounts ||
                     pod.time_limit || pod.limits.memory || pod.limits.cpu.value_or(Millicores()).value > 0 ||
                     !pod.more_checks.empty() || (pod.healthcheck && is_new_check(*pod.healthcheck)) ||
                     pod.image.find('$') != std::string::npos || std::ranges::any_of(pod.ports, is_new_port) ||
                     std::ranges::any_of(pod.volumes, is_new_mount) || pod.network != NetworkSettings() ||
                     pod.container != ContainerSettings();
  return newer ? 1 : 0;
}

}  // namespace berth
