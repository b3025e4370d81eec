#include "lifecycle/programs.h"

#include "model/tasks.h"

namespace berth::lifecycle {

const Task* task_in(const PodTemplate& pod, PodId program) {
  return is_task(program) && number_of(program) <= pod.tasks.size() ? &pod.tasks[number_of(program) - 1] : nullptr;
}

std::vector<PodId> task_ids(const PodOrder& pod) {
  std::vector<PodId> ids;
  if (shares_network(*pod.pod)) ids.push_back(program_id(pod.id, kNetworkHolderNumber));
  for (std::size_t number = 1; number <= pod.pod->tasks.size(); ++number) ids.push_back(program_id(pod.id, number));
  return ids;
}

PodOrder task_order(const PodOrder& pod, PodId program) {
  const Task* task = task_in(*pod.pod, program);
  PodOrder order = pod;
  order.id = program;
  order.name += '.' + (task != nullptr ? task->name : std::string(kNetworkTask));
  order.pod =
      std::make_shared<PodTemplate>(task != nullptr ? program_of(*pod.pod, *task) : network_holder_of(*pod.pod));
  order.inherited.in_a_row = 0;  // The main program waits out the back-off for all.
  // The kind says whether `retries` is a limit. For a task that runs after it must be, or its pod might never go.
  if (order.pod->restart == RestartPolicy::Always) order.kind = Kind::Service;
  if (task != nullptr && task->when == When::After) {
    order.kind = Kind::Batch;
    order.inherited = {};
  }
  return order;
}

}  // namespace berth::lifecycle
