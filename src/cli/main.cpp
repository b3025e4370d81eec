#include <cstdio>
#include <exception>

#include "agent/agent.h"
#include "cli/command.h"
#include "cli/terminal.h"

int main(int argc, char** argv) {
  using namespace berth::cli;
  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.front() == berth::kShimCommand) return berth::run_shim({words.begin() + 1, words.end()});
  try {
    Commands commands;
    add_offline_commands(commands);
    add_simulate_command(commands);
    add_daemon_commands(commands);
    add_deployment_commands(commands);
    add_pod_commands(commands);
    add_logs_command(commands);
    add_node_commands(commands);
    add_cluster_commands(commands);
    add_trust_commands(commands);
    const int status = run(commands, std::move(words));
    if (std::fflush(stdout) == 0) return status;
    complain({berth::ErrorCode::Unavailable, "the output could not be written"}, false);
  } catch (const std::exception& error) {
    complain({berth::ErrorCode::Unavailable, error.what()}, false);
  }
  return kFailed;
}
