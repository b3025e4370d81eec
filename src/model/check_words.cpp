#include "model/check_words.h"

#include <fmt/format.h>

#include "model/text.h"

namespace berth {
namespace {

std::string what_it_tries(const HealthCheck& check) {
  const std::vector<std::string>& command = check.command;
  const bool is_shell_line = command.size() == 3 && command[1] == "-c";
  if (!command.empty()) return quote(is_shell_line ? command[2] : join(command, " "));
  const std::string port = check.port == 0 ? "" : fmt::format(" on port {}", check.port);
  if (check.tcp) return "by TCP" + port;
  return fmt::format("{} {}{}", check.method.empty() ? "GET" : check.method, quote(check.path), port);
}

}  // namespace

std::string describe_unpassed(const HealthCheck& check, const std::string& last_answer) {
  return fmt::format("its check {} has not passed yet{}{}", what_it_tries(check),
                     last_answer.empty() ? "" : "; the last answer: ", last_answer);
}

}  // namespace berth
