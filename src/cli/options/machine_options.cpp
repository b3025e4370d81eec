#include "cli/options/machine_options.h"

#include "agent/agent.h"
#include "cli/environment.h"
#include "cli/options/common_options.h"
#include "formats/keys/parse_names.h"
#include "formats/spec/read_nodes.h"
#include "model/host_volumes.h"
#include "model/text.h"
#include "os/directories.h"

namespace berth::cli {
namespace {

Result<> add_resource(Machine& machine, const std::string& name, const std::string& count) {
  if (named<Dimension>(name)) return invalid("use --{} for that", name);
  return check_countable_name(name).and_then([&] { return parse_whole(count, 0, 1'000'000'000); }).map([&](int number) {
    machine.capacity.countable.erase(name);  // It may have been detected.
    if (number > 0) machine.capacity.countable[name] = number;
  });
}

template <class Add>
Result<> add_pairs(const Arguments& arguments, const std::string& option, Add add) {
  for (const std::string& text : arguments.all(option)) {
    const auto added = parse_pair(text).and_then([&](const auto& pair) { return add(pair.first, pair.second); });
    if (!added) return invalid("{}: {}", option, added.error().message);
  }
  return {};
}

}  // namespace

std::vector<Parameter> machine_parameters() {
  return {
      {"--datacenter", "NAME", "Its datacenter (default dc1)"},
      {"--pool", "NAME", "Its pool (default default)"},
      {"--advertise", "HOST", "Where it and its pods are reached (default: its address as the server sees it)"},
      {"--publish-address", "IP", "Where containers' ports are published (default: on every interface)"},
      {"--label", "K=V", "A label; may be repeated", Parameter::Use::Repeated},
      {"--cpu", "CORES", "The CPU to offer, in place of what is detected"},
      {"--memory", "SIZE", "The memory to offer, such as 8g"},
      {"--disk", "SIZE", "The disk to offer"},
      {"--network", "RATE", "The bandwidth to offer, such as 1gbit"},
      {"--resource", "NAME=N", "A countable resource, such as gpu=2; may be repeated", Parameter::Use::Repeated},
      {"--host-volume", "NAME=PATH[:ro]", "A directory to offer to pods; may be repeated", Parameter::Use::Repeated},
      {"--names", "on|off", "Whether pods reach services by name, which needs root; else BERTH_NAMES, else on"},
      {"--max-pods", "N", "The most pods to take (default 110)"}};
}

std::set<Dimension> chosen_budgets(const Arguments& arguments) {
  std::set<Dimension> budgets;
  for (const Dimension d : {kCpu, kMemory, kDisk}) {
    if (arguments.has(fmt::format("--{}", berth::name_of(d)))) budgets.insert(d);
  }
  return budgets;
}

Result<HostVolumes> chosen_host_volumes(const Arguments& arguments) {
  HostVolumes volumes;
  const auto add = [&](const std::string& name, const std::string& place) -> Result<> {
    const bool readonly = place.ends_with(":ro");
    const std::string path = place.substr(0, readonly || place.ends_with(":rw") ? place.rfind(':') : place.size());
    if (auto valid = parse_plain_name(name).and_then([&](auto&& /*name*/) { return parse_absolute_path(path); });
        !valid)
      return propagate(valid);
    if (!is_there(path)) return invalid("{} does not exist", quote(path));
    if (!volumes.emplace(name, HostVolume{path, readonly}).second) return invalid("{} is given twice", quote(name));
    return {};
  };
  return add_pairs(arguments, "--host-volume", add).map([&] { return volumes; });
}

Result<Machine> chosen_machine(const Arguments& arguments, const std::filesystem::path& data_dir) {
  Machine machine = detect_machine(data_dir);
  return arguments.read("--name", machine.name, check_name)
      .and_then([&] { return arguments.read("--datacenter", machine.datacenter, check_name); })
      .and_then([&] { return arguments.read("--pool", machine.pool, check_name); })
      .and_then([&] { return arguments.read("--advertise", machine.address, parse_host); })
      .and_then([&] { return arguments.read("--publish-address", machine.publish_address, parse_ip_address); })
      .and_then([&] { return arguments.read("--cpu", machine.capacity.cpu, parse_cpu); })
      .and_then([&] { return arguments.read("--memory", machine.capacity.memory, parse_size); })
      .and_then([&] { return arguments.read("--disk", machine.capacity.disk, parse_size); })
      .and_then([&] { return arguments.read("--network", machine.capacity.network, parse_rate); })
      .and_then([&] {
        return arguments.read("--max-pods", machine.max_pods,
                              [](const std::string& text) { return parse_whole(text, 0, kMostPodsOnANode); });
      })
      .and_then([&] {
        return add_pairs(arguments, "--label",
                         [&](const auto& key, const auto& value) { return set_label(machine, key, value); });
      })
      .and_then([&] {
        return add_pairs(arguments, "--resource",
                         [&](const auto& name, const auto& count) { return add_resource(machine, name, count); });
      })
      .and_then([&]() -> Result<> {
        const std::string wanted = arguments.get("--names", environment("BERTH_NAMES"));
        machine.has_names = wanted != "off";
        return wanted.empty() || wanted == "on" || wanted == "off"
                   ? Result<>()
                   : invalid("--names: must be on or off, not {}", quote(wanted));
      })
      .and_then([&] { return chosen_host_volumes(arguments); })
      .map([&](const HostVolumes& volumes) {
        for (const auto& [name, volume] : volumes)
          machine.labels[host_volume_label(name)] = volume.readonly ? kReadOnly : kWritable;
        return machine;
      });
}

}  // namespace berth::cli
