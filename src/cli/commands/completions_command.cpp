// Each shell's script only passes the words typed so far back to `berth`. The commands are thus listed in one place,
// and names can be offered from a running cluster.

#include <algorithm>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/document/reader.h"
#include "model/config.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr auto kShells = names("bash", "zsh", "fish");
constexpr auto kScripts = names(
    R"sh(_berth() {
  # Not COMP_WORDS, which is cut at each colon and equals sign too.
  local name words line=${COMP_LINE:0:COMP_POINT}
  read -ra words <<<"$line"
  [[ $line != *' ' ]] || words+=('')
  COMPREPLY=()
  while IFS=$'\t' read -r name _; do
    COMPREPLY+=("$(printf %q "${name#--*=}")")
  done < <(berth __complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _berth berth
)sh",
    R"sh(#compdef berth
_berth() {
  local -a choices
  choices=(${(f)"$(berth __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  choices=("${(@)${(@)choices//:/\\:}/$'\t'/:}")
  if [[ -n $choices[1] ]]; then _describe berth choices; else _files; fi
}
if [[ $funcstack[1] == _berth ]]; then _berth "$@"; else compdef _berth berth; fi
)sh",
    R"sh(function __berth_complete
    set -l current (commandline -ct)
    berth __complete (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'
end
# Where there is nothing to offer, fish offers files.
complete -c berth -n '__berth_complete >/dev/null' -f -a '(__berth_complete)'
)sh");

/// Words, each with what it means.
using Choices = std::vector<std::pair<std::string, std::string>>;

/// The values to offer for the parameter of that name. If there are none, the shell offers files.
Choices values_for(const std::string& parameter, const Command& command, const Arguments& arguments) {
  Choices choices;
  const auto words = [&](const auto& all) {
    for (const std::string_view word : all) choices.emplace_back(word, "");
  };
  const auto listed = [&](const char* route, const char* name, const char* meaning) {
    for (const Json& item : Client(arguments).get({route}).value_or(Json::array())) {
      const bool of_project = std::string_view(route) == "deployments";
      choices.emplace_back(of_project ? qualified(item, name) : text(item.at(name)), text(item.at(meaning)));
    }
  };
  const bool either =
      parameter == "NAME" && (command.path == "logs" || command.path == "explain" || command.path == "events");
  if (parameter == "DEPLOYMENT" || either) listed("deployments", "name", "kind");
  if (parameter == "POD" || either) listed("pods", "id", "state");
  if (std::ranges::count(names("NODE", "--node", "--target", "--source", "--node-preference"), parameter) > 0)
    listed("nodes", "name", "status");
  if (parameter == "KEY") {
    for (const auto& [key, value] : settings_of(Config())) choices.emplace_back(key, "by default " + value);
  }
  if (parameter == "SHELL") words(kShells);
  if (parameter == "--strategy") words(kNames<Preset>);
  if (parameter == "--mode") words(names("single", "master"));
  if (parameter == "--role") words(names("admin", "read", "join"));
  return choices;
}

Choices choices_after(std::span<const std::string> typed, bool wants_option) {
  const Commands commands = all_commands();
  Command command;
  // A server that does not answer must not hang the shell.
  Arguments arguments{{{"--timeout", {"2s"}}}};
  std::size_t positionals = 0;
  std::string awaiting;
  for (const std::string& word : typed) {
    const std::vector<Parameter> parameters = parameters_of(command);
    const auto option = std::ranges::find(parameters, word, &Parameter::name);
    const auto deeper = std::ranges::find(commands, trim(fmt::format("{} {}", command.path, word)), &Command::path);
    if (!awaiting.empty()) {
      arguments.given.try_emplace(awaiting, std::vector{word});
      awaiting.clear();
    } else if (word.starts_with('-')) {
      if (option != parameters.end() && !option->value.empty()) awaiting = word;
      if (const std::size_t sign = word.find('='); sign != std::string::npos)
        arguments.given.try_emplace(word.substr(0, sign), std::vector{word.substr(sign + 1)});
    } else if (deeper != commands.end()) {
      command = *deeper;
    } else {
      ++positionals;
    }
  }
  if (!awaiting.empty()) return values_for(awaiting, command, arguments);

  Choices choices;
  for (const Parameter& parameter : parameters_of(command)) {
    if (parameter.name.starts_with('-')) {
      if (wants_option) choices.emplace_back(parameter.name.substr(parameter.name.rfind(',') + 1), parameter.help);
    } else if (!wants_option && positionals-- == 0) {
      return values_for(parameter.name, command, arguments);
    }
  }
  for (const Command& other : commands) {
    const std::size_t last = other.path.rfind(' ') + 1;
    if (trim(other.path.substr(0, last)) == command.path) choices.emplace_back(other.path.substr(last), other.summary);
  }
  return choices;
}

Result<int> completions_command(const Arguments& arguments) {
  const auto shell = Reader::choice(arguments.get("SHELL"), kShells);
  if (!shell) return invalid("the shell {}", shell.error().message);
  return print_result(arguments, Json{{"script", kScripts[*shell]}},
                      [&](const Json& /*view*/) { fmt::print("{}", kScripts[*shell]); });
}

}  // namespace

int complete(std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  // `--option=value` is completed as the two words that it stands for.
  std::string option;
  if (const std::size_t sign = words.back().find('='); sign != std::string::npos && words.back().starts_with("--")) {
    option = words.back().substr(0, sign + 1);
    words.back().erase(0, sign + 1);
    words.insert(words.end() - 1, option.substr(0, sign));
  }
  const std::string& start = words.back();

  for (const auto& [word, meaning] : choices_after(std::span(words).first(words.size() - 1), start.starts_with('-'))) {
    if (word.starts_with(start)) fmt::print("{}\t{}\n", printable(option + word), printable(meaning));
  }
  return kDone;
}

void add_completions_command(Commands& commands) {
  commands.push_back({"completions",
                      "Print a shell's script for completing with Tab",
                      {argument("SHELL", "bash, zsh or fish")},
                      completions_command,
                      false});
}

}  // namespace berth::cli
