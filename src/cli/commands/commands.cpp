#include "cli/commands/commands.h"

#include <algorithm>

#include "cli/help.h"

namespace berth::cli {

Commands all_commands() {
  Commands commands;
  for (const auto add : {add_place_command,       add_convert_command,  add_version_command,     add_simulate_command,
                         add_starter_commands,    add_daemon_commands,  add_deployment_commands, add_pod_commands,
                         add_explain_command,     add_history_commands, add_logs_command,        add_exec_command,
                         add_top_command,         add_node_commands,    add_events_command,      add_cluster_commands,
                         add_scheduler_commands,  add_queue_commands,   add_secret_commands,     add_token_commands,
                         add_completions_command, add_manual_command})
    add(commands);
  std::vector<std::string_view> order;
  for (const Topic& topic : topics()) order.insert(order.end(), topic.words.begin(), topic.words.end());
  std::ranges::stable_sort(commands, {}, [&](const Command& command) {
    return std::ranges::find(order, command.path.substr(0, command.path.find(' ')));
  });
  return commands;
}

}  // namespace berth::cli
