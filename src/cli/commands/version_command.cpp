#include "cli/commands/commands.h"
#include "cli/options/common_options.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"

namespace berth::cli {
namespace {

Result<int> version_command(const Arguments& arguments) {
  const auto kernel = chosen_kernel();
  if (!kernel) return propagate(kernel);
  return print_result(arguments, Json{{"version", BERTH_VERSION}, {"instruction_set", kernel->name}},
                      [&](const Json& /*reply*/) { say("berth {} ({})", BERTH_VERSION, kernel->name); });
}

}  // namespace

void add_version_command(Commands& commands) {
  commands.push_back({"version", "Print the version", {}, version_command, false});
}

}  // namespace berth::cli
