#pragma once

#include <string_view>

// A shim is a small process that supervises one run of a pod's program and outlives the agent. The two communicate
// through these files in the pod's directory.
namespace berth::agent::shim {

/// As `ps` shows it.
constexpr const char* kProcessName = "berth-shim";

/// A FIFO whose only reader is the shim. So it has a reader exactly as long as the shim lives, even if process ids are
/// reused. Any byte written to it means "stop".
constexpr std::string_view kControlFile = "control";
/// The shim starts with the FIFO open as this descriptor, so there is no moment in which it lives and cannot be found.
constexpr int kControlDescriptor = 3;

/// The Launch, written by the agent.
constexpr std::string_view kLaunchFile = "launch.json";
/// The directories of the run's cgroup, one to a line, written by the agent. The file exists for as long as they may.
constexpr std::string_view kCgroupFile = "cgroups";
/// The Ending, written by the shim once nothing of the run is left.
constexpr std::string_view kEndingFile = "exit.json";
/// Disk space that the agent reserves for the Ending.
constexpr std::string_view kEndingRoomFile = "exit.room";
/// Written before the program starts. The shim's id is also that of the pod's session.
constexpr std::string_view kShimPidFile = "shim.pid";
constexpr std::string_view kPidFile = "pid";

}  // namespace berth::agent::shim
