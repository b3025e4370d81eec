#include "formats/keys/task_keys.h"

#include "formats/keys/container_keys.h"
#include "formats/keys/name_syntax.h"
#include "formats/keys/pod_keys.h"
#include "formats/keys/volume_keys.h"
#include "model/tasks.h"

namespace berth::keys {
namespace {

/// The keys that a task has in common with a deployment. They are read into the `pod` of a Spec that stands in for it.
const KeyTable<Spec>& program_keys() {
  static const KeyTable<Spec> kKeys = [] {
    KeyTable<Spec>::Rows rows = joined<Spec>({pod_keys(), network_keys(), container_keys()});
    std::erase_if(rows, [](const Key<Spec>& row) {
      return std::ranges::count(names("ports", "image_ports", "stop_delay", "sticky", "exclusive"), row.name) > 0;
    });
    return KeyTable<Spec>({}, std::move(rows));
  }();
  return kKeys;
}

const KeyTable<Task>& task_keys() {
  static const KeyTable<Task> kKeys = [] {
    KeyTable<Task>::Rows rows{
        key<DnsName, &Task::name>("name", "Unique in the pod.").required(),
        key<Choice<When>, &Task::when>("when", "Whether it runs before the main program, beside it or after it."),
        key<Flag, &Task::inherits>(
            "inherit",
            "Without an image it has the main program's, with its variables and files. false is a plain process.")
            .written_by(
                [](const Task& task) { return task.inherits || !task.program.image.empty() ? Json() : Json(false); }),
        key<Flag, &Task::follows_main>("follows_main", "Starts it once the main program has, and not before."),
        key<Flag, &Task::awaited>("awaited", "Has a pod whose main program has succeeded wait for it to finish."),
    };
    for (const Key<Spec>& row : program_keys().rows())
      rows.push_back(
          {.name = row.name, .description = row.description, .examples_json = row.examples_json, .schema = row.schema});
    return KeyTable<Task>({.name = "task"}, std::move(rows));
  }();
  return kKeys;
}

RestartPolicy default_restart(const PodTemplate& pod, const Task& task) {
  if (task.when == When::Beside && !task.awaited) return RestartPolicy::Always;
  return task.when == When::After || pod.restart == RestartPolicy::Never ? RestartPolicy::Never
                                                                         : RestartPolicy::OnFailure;
}

/// Reads the keys that depend on the image, the ports or the volumes as if the task had written the pod's itself.
void read_program(Reader& in, const Value& map, const Spec& deployment, Task& task) {
  Spec stand_in{.name = deployment.name, .kind = deployment.kind == Kind::System ? Kind::System : Kind::Service};
  PodTemplate& program = stand_in.pod;
  const bool has_volumes = map["volumes"] && (!map["volumes"].is_list() || map["volumes"].size > 0);
  if (task.inherits) program.image = deployment.pod.image;
  if (!has_volumes) program.volumes = deployment.pod.volumes;
  program.ports = deployment.pod.ports;
  program.restart = default_restart(deployment.pod, task);
  for (const Key<Spec>& row : program_keys().rows()) row.read_from(in, map, &map[row.name], stand_in);
  in.read(map["retries"], program.retries, 0, std::numeric_limits<int>::max());
  if (task.inherits) program.image.clear();
  if (!has_volumes) program.volumes.clear();
  program.ports.clear();
  task.program = std::move(program);
}

void check_task(Reader& in, const Value& map, const PodTemplate& pod, const Task& task) {
  if (task.name == kNetworkTask || std::ranges::count(pod.tasks, task.name, &Task::name) > 0)
    in.problem(map["name"], "is taken by another task");
  if (task.inherits && map["image"]) in.problem(map["inherit"], "is for a task without an image");
  for (const std::string_view key : {"follows_main", "awaited", "healthcheck"}) {
    if (map[key] && map[key].text != "false" && task.when != When::Beside)
      in.problem(map[key], "is for a task that runs beside");
  }
  if ((task.when != When::Beside || task.awaited) && task.program.restart == RestartPolicy::Always)
    in.problem(map["restart"], "this task runs to its end; use on_failure or never");
  const NetworkSettings& network = task.program.network;
  if (network.mode.empty() && network != NetworkSettings())
    in.problem(map,
               "shares its pod's network, with its hostname and DNS; give those to the pod, or this a network_mode");
  if (!network.mode.empty() && network.mode != kHostNetwork && !map["image"] && (!task.inherits || pod.image.empty()))
    in.problem(map["network_mode"], "can only be host for a process");
  const Mount* first = pod.borrowed_volume();
  const Mount* own = task.program.borrowed_volume();
  if (first != nullptr && own != nullptr && !have_one_lender(*first, *own))
    in.problem(map["volumes"], "a pod can mount the volumes of only one other replica");
}

void read_tasks(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  const std::span<const Value> items = in.items(list);
  if (items.empty() || !within_limit(in, list, items.size(), kMostTasks)) return;
  for (const Value& item : items) {
    Task task{.inherits = item.is_map() && !item["image"]};
    if (!task_keys().read(in, item, task)) continue;
    read_program(in, item, spec, task);
    check_task(in, item, spec.pod, task);
    spec.pod.tasks.push_back(std::move(task));
  }
  spec.pod.main_resources = spec.pod.resources;
  spec.pod.resources = peak_request(spec.pod);
  const auto has_gpu = [](const Task& task) { return task.program.resources.gpu_milli() > 0; };
  if (spec.pod.resources.gpu_share > 0 && std::ranges::any_of(spec.pod.tasks, has_gpu))
    in.problem(list, "a share of a GPU is for the main program, and then no task can have a GPU");
}

Json write_tasks(const Spec& spec) {
  Json list;
  for (const Task& task : spec.pod.tasks) {
    Json map = task_keys().write(task);
    map.update(program_keys().write({.pod = task.program}, {.pod = {.restart = default_restart(spec.pod, task)}}));
    list.push_back(std::move(map));
  }
  return list;
}

}  // namespace

Key<Spec> tasks_key() {
  return key<ListOf<Nested<task_keys>, kMostTasks>, &Spec::pod, &PodTemplate::tasks>(
             "tasks", "Further programs that run in each pod: before the main one, beside it or after it.")
      .examples(R"([[{"name": "warm", "when": "before", "command": "./warm-cache"}],
                    [{"name": "shipper", "image": "vector:1", "resources": {"memory": "64m"}, "follows_main": true, "awaited": true}]])")
      .read_by(read_tasks)
      .written_by(write_tasks);
}

}  // namespace berth::keys
