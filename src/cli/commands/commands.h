#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace berth::cli {

/// Every command, in the order in which the help lists them.
[[nodiscard]] Commands all_commands();

// Each is defined in the file of its name. A word that groups commands must be added before them.
void add_place_command(Commands& commands);
void add_convert_command(Commands& commands);
void add_version_command(Commands& commands);
void add_simulate_command(Commands& commands);
void add_starter_commands(Commands& commands);
void add_daemon_commands(Commands& commands);
void add_deployment_commands(Commands& commands);
void add_pod_commands(Commands& commands);
void add_explain_command(Commands& commands);
void add_history_commands(Commands& commands);
void add_logs_command(Commands& commands);
void add_exec_command(Commands& commands);
void add_top_command(Commands& commands);
void add_node_commands(Commands& commands);
void add_events_command(Commands& commands);
void add_cluster_commands(Commands& commands);
void add_config_commands(Commands& commands);
void add_scheduler_commands(Commands& commands);
void add_queue_commands(Commands& commands);
void add_secret_commands(Commands& commands);
void add_token_commands(Commands& commands);
void add_completions_command(Commands& commands);
void add_manual_command(Commands& commands);

/// The hidden command that the shells' completion scripts run.
constexpr std::string_view kCompleteCommand = "__complete";
/// Prints the completions of the last of the words typed so far. Returns the exit status.
[[nodiscard]] int complete(std::vector<std::string> words);

}  // namespace berth::cli
