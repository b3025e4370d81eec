#pragma once

#include <string>
#include <vector>

#include "agent/artifacts/fetch_control.h"
#include "os/directories.h"

namespace berth::agent {

/// Runs the node's `git` for one fetch, with no prompts, no hooks and only the network's protocols.
class GitCommand {
 public:
  /// The directory in `scratch` that counts as unpacked. The rest counts as downloaded.
  static constexpr const char* kWorkTree = "tree";

  /// Git runs in `scratch`, which is measured for progress and against the limits.
  GitCommand(fs::path scratch, FetchControl& control);

  /// Sets a key of git's configuration through the environment, which other users cannot read.
  void configure(std::string_view key, std::string_view value);
  /// Blocks until git ends. The value is empty if git succeeded, and else its cause, which never repeats the URL.
  /// An error is a limit or a fault of the node, after which another try is of no use.
  [[nodiscard]] Result<std::string> run(std::vector<std::string> arguments);

 private:
  [[nodiscard]] Result<> await_exit(pid_t process);
  [[nodiscard]] Result<> measure();

  fs::path scratch_;
  FetchControl& control_;
  std::vector<std::string> environment_;
  int settings_ = 0;
  Bytes last_size_;
};

}  // namespace berth::agent
