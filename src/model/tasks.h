#pragma once

#include <vector>

#include "model/spec.h"

// What follows from a template's tasks: what each really runs, which network it is on, and what the pod reserves.
namespace berth {

constexpr std::size_t kMostTasks = 16;
/// How long a task that runs after the main program may take, unless it says otherwise.
constexpr Duration kAfterTaskTimeLimit = 5min;
/// The task that Berth adds to hold the network that a pod's containers share.
constexpr std::string_view kNetworkTask = "pod-network";

/// Whether the task shares a network of its pod's own. Any other is on the host's, or has one to itself.
[[nodiscard]] bool is_on_pod_network(const PodTemplate& pod, const Task& task);
/// Whether any task has, so that the pod needs kNetworkTask.
[[nodiscard]] bool shares_network(const PodTemplate& pod);
/// Whether the task is a process in the main program's own working directory.
[[nodiscard]] bool shares_work_directory(const PodTemplate& pod, const Task& task);

/// What the task runs, with all that it takes from the main program filled in.
[[nodiscard]] PodTemplate program_of(const PodTemplate& pod, const Task& task);
/// What kNetworkTask runs. It borrows the main image, so that nothing more is pulled.
[[nodiscard]] PodTemplate network_holder_of(const PodTemplate& pod);

/// The most of each resource that its programs request at any one time.
[[nodiscard]] Resources peak_request(const PodTemplate& pod);

}  // namespace berth
