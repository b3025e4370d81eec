#pragma once

#include <string_view>

// How an agent and the shim of one run find each other. These files are in the pod's directory.
namespace berth::agent::shim {

/// A FIFO. The shim is its only reader, so it has one exactly as long as the shim lives, whatever becomes of process
/// ids. Any byte written to it means "stop".
constexpr std::string_view kControlFile = "control";
/// The shim is born with the FIFO open as this, so there is no moment in which it lives and cannot be found.
constexpr int kControlDescriptor = 3;

/// The Launch, written by the agent.
constexpr std::string_view kLaunchFile = "launch.json";
/// The directories of the run's cgroup, one to a line, written by the agent. It is there for as long as they may be.
constexpr std::string_view kCgroupFile = "cgroups";
/// The Ending, written by the shim once nothing of the run is left.
constexpr std::string_view kEndingFile = "exit.json";
/// Written before the program starts. The shim's id is also that of the pod's session.
constexpr std::string_view kShimPidFile = "shim.pid";
constexpr std::string_view kPidFile = "pid";

}  // namespace berth::agent::shim
