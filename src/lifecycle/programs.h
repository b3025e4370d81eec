#pragma once

#include <string>
#include <vector>

#include "model/protocol.h"

// A node runs each task of a pod as a *program* of its own, with an order, a record, a directory and a log. The main
// program has the pod's id and name, and the tasks' are derived from those.
namespace berth::lifecycle {

/// The bits of a program's id from this one up hold its number: 0 for the main program, and 1 for the first task.
constexpr int kProgramNumberShift = 48;
constexpr std::size_t kNetworkHolderNumber = 255;

[[nodiscard]] constexpr PodId program_id(PodId pod, std::size_t number) {
  return pod | PodId{number} << kProgramNumberShift;
}
[[nodiscard]] constexpr std::size_t number_of(PodId program) { return program >> kProgramNumberShift; }
[[nodiscard]] constexpr PodId pod_of(PodId program) { return program & (program_id(0, 1) - 1); }
[[nodiscard]] constexpr bool is_task(PodId program) { return number_of(program) != 0; }

/// The task that the program is, in its pod's template. Null for the main program and the network's holder.
[[nodiscard]] const Task* task_in(const PodTemplate& pod, PodId program);
/// The ids of the pod's programs other than the main one, the network's holder first.
[[nodiscard]] std::vector<PodId> task_ids(const PodOrder& pod);
/// The order for one of those.
[[nodiscard]] PodOrder task_order(const PodOrder& pod, PodId program);

}  // namespace berth::lifecycle
