#include "server/agents/agent_checks.h"

#include "formats/keys/parse_names.h"
#include "formats/spec/read_nodes.h"
#include "model/limits.h"
#include "model/tasks.h"

namespace berth {
namespace {

bool is_sane(const Resources& resources, std::int64_t least) {
  const auto within = [&](std::int64_t amount, std::int64_t low) {
    return amount >= low && amount <= limits::kQuantity;
  };
  return std::ranges::all_of(kDimensions, [&](Dimension d) { return within(resources[d], d >= kDisk ? least : 0); }) &&
         resources.gpu_share >= 0 && resources.gpu_share < kWholeGpu &&
         std::ranges::all_of(resources.countable, [&](const auto& entry) { return within(entry.second, 0); });
}

bool is_sane(const Report& report) {
  const auto sane_pod = [](const PodStatus& pod) {
    if (!pod.published_on.empty() && !parse_ip_address(pod.published_on)) return false;
    if (pod.tasks.size() > kMostTasks ||
        !std::ranges::all_of(pod.tasks, [](const TaskStatus& task) { return parse_dns_name(task.name).has_value(); }))
      return false;
    return std::ranges::all_of(std::array{pod.restarts, pod.crashes.total, pod.crashes.in_a_row, pod.restarts_taken},
                               [](int n) { return n >= 0 && n < (1 << 28); });
  };
  const auto sane_volume = [](const Volume& volume) {
    return volume.id > 0 && volume.id < (VolumeId{1} << 39) && check_name(volume.deployment);
  };
  return std::ranges::all_of(report.pods, sane_pod) && std::ranges::all_of(report.volumes, sane_volume);
}

bool is_sane(const Heartbeat& heartbeat) {
  const auto sane_use = [](const MeasuredUse& pod) { return is_sane(Resources{pod.cpu, pod.memory}, 0); };
  return is_sane(heartbeat.used, 0) && std::ranges::all_of(heartbeat.pods, sane_use) &&
         std::ranges::all_of(heartbeat.above_request, [](const PodUse& pod) { return is_sane(pod.use, 0); });
}

bool is_sane(const PodOrder& order) {
  const auto sane_port = [](const Port& port) { return std::in_range<std::uint16_t>(port.host); };
  return order.pod && is_sane(order.pod->resources, 0) && std::ranges::all_of(order.pod->ports, sane_port) &&
         order.replica >= 0 && order.replica < limits::kReplicas && order.deployment.find('/') != std::string::npos &&
         parse_dns_name(project_in(order.deployment)) && parse_dns_name(name_in(order.deployment));
}

}  // namespace

Result<> check_message(const FromAgent& message) {
  if ((message.report && !is_sane(*message.report)) || (message.hello && !is_sane(message.hello->report)) ||
      (message.heartbeat && !is_sane(*message.heartbeat))) {
    return invalid("it holds a number that is out of range");
  }
  if (!message.hello) return {};
  const Machine& machine = message.hello->machine;
  for (const std::string& name : {machine.name, machine.datacenter, machine.pool, message.hello->agent}) {
    if (const auto checked = check_name(name); !checked) return invalid("a name {}", checked.error().message);
  }
  if (!machine.address.empty() && !parse_host(machine.address)) return invalid("its address is not a host's");
  if (!machine.publish_address.empty() && !parse_ip_address(machine.publish_address))
    return invalid("it publishes ports on what is not an IP address");
  const auto sane_order = [](const PodOrder& order) { return is_sane(order); };
  if (message.hello->orders && !std::ranges::all_of(*message.hello->orders, sane_order))
    return invalid("it describes a pod that no server would order");
  if (!is_sane(machine.capacity, kUndeclared) || machine.agent_level < 0 || machine.max_pods < 0 ||
      machine.max_pods > kMostPodsOnANode) {
    return invalid("its capacity is out of range");
  }
  return {};
}

}  // namespace berth
