#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// A command that a user runs inside a pod. The same messages pass between the client and the server, and between the
// server and the pod's agent.
namespace berth {

/// The most bytes of input, or of output, that may have been sent and not yet `taken`.
constexpr std::size_t kExecWindow = 256 << 10;

/// The client's first message.
struct ExecRequest {
  std::vector<std::string> command;
  /// Empty is the main program.
  std::string task;
  /// Whether the command gets a terminal, which merges its errors into its output.
  bool tty = false;
};

/// Any of the members may be set. The bytes are in base64.
struct ExecMessage {
  /// The session, between a server and an agent.
  std::uint64_t id = 0;
  std::optional<ExecRequest> start;
  /// With `start`, from a server: the pod.
  std::uint64_t pod = 0;

  // From the client.
  std::string input;
  bool input_closed = false;
  int rows = 0;
  int columns = 0;
  /// From a server: the client has gone.
  bool abandoned = false;

  /// From either end: how many more of the other's bytes it has passed on.
  std::size_t taken = 0;

  // From the pod. `status` or `error` ends the session.
  std::string output;
  std::string errors;
  std::optional<int> status;
  std::string error;
};

}  // namespace berth
