#include "formats/nomad/group.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

constexpr std::int64_t kDefaultMegahertz = 100;
constexpr std::int64_t kDefaultMebibytes = 300;

}  // namespace

TaskResources resources_of(const Stanza& task) {
  const Stanza resources = task.block("resources");
  const std::int64_t cores = resources.whole("cores").value_or(0);
  const std::int64_t megahertz = resources.whole("cpu").value_or(0);
  const std::int64_t memory = resources.whole("memory").value_or(0);
  if (cores > 0 && megahertz > 0) resources.problem("cores", "a task asks for either cpu or cores");
  return {cores > 0       ? cores * 1000
          : megahertz > 0 ? megahertz
                          : kDefaultMegahertz,
          memory > 0 ? memory : kDefaultMebibytes};
}

void add_resources(Group& group) {
  const TaskResources own = resources_of(group.main);
  const Stanza resources = group.main.block("resources");
  std::map<std::string, std::int64_t> devices;
  for (const Stanza& device : resources.blocks("device")) {
    // `type`, `vendor/type` or `vendor/type/model`.
    const std::vector<std::string> parts = split(device.label(), '/');
    if (parts.empty()) {
      device.problem("", "needs a name, such as \"nvidia/gpu\"");
      continue;
    }
    const std::string& type = parts[parts.size() > 1 ? 1 : 0];
    devices[type] += device.whole("count").value_or(1);
    if (type != "gpu" || (parts.size() > 1 && parts[0] != "nvidia"))
      device.unsupported("", "Berth counts any device, and hands only NVIDIA GPUs to a pod");
  }
  Datum::Map asked{{"cpu", text_at(resources["cpu"].offset(), fmt::format("{}m", own.millicores))},
                   {"memory", text_at(resources["memory"].offset(), fmt::format("{}Mi", own.mebibytes))}};
  const Stanza disk = group.stanza.block("ephemeral_disk");
  if (const auto size = disk.whole("size"); size && group.is_main_task())
    asked["disk"] = text_at(disk.offset(), fmt::format("{}Mi", *size));
  for (const auto& [type, count] : devices) asked.emplace(type, text_at(0, count));
  group.deployment["resources"] = Datum(std::move(asked)).at(resources.offset());

  // Nomad lets a task use idle CPU, unless it is told otherwise.
  Datum::Map limits;
  if (!group.main.block("config").flag("cpu_hard_limit") && !(resources.whole("cores") > 0)) limits["cpu"] = "none";
  if (const std::int64_t most = resources.whole("memory_max", -1).value_or(0); most != 0)
    limits["memory"] = text_at(resources["memory_max"].offset(), most < 0 ? "none" : fmt::format("{}Mi", most));
  group.deployment["limits"] = std::move(limits);

  if (!group.is_main_task() || !(disk.flag("sticky") || disk.flag("migrate"))) return;
  group.deployment["sticky"] = Datum::boolean(true);
  if (disk.flag("migrate")) {
    disk.diagnostics().warning(disk["migrate"].offset(),
                               "ephemeral_disk.migrate: the data is kept on its node, and is not copied to another");
  }
}

}  // namespace berth::nomad
