#include "cli/parser.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <set>

#include "cli/help.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {
namespace {

using Use = Parameter::Use;

void add_parameter(CLI::App& app, const Parameter& parameter, Arguments& arguments) {
  const std::string name = parameter.name.substr(parameter.name.rfind(',') + 1);
  const bool is_option = name.starts_with('-');
  if (is_option && parameter.value.empty()) {
    app.add_flag_callback(
        parameter.name, [&arguments, name] { arguments.given[name] = {""}; }, parameter.help);
    return;
  }
  const auto take = [&arguments, name](const CLI::results_t& values) {
    arguments.given[name] = values;
    return true;
  };
  CLI::Option* option = app.add_option(parameter.name, take, parameter.help)->type_name(parameter.value);
  if (parameter.use != Use::Optional && parameter.use != Use::Repeated) option->required();
  if (parameter.use != Use::Optional && parameter.use != Use::Required) {
    option->take_all();
    if (!is_option) option->expected(1, -1)->allow_extra_args();
  }
}

const CLI::App& deepest(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app : deepest(*chosen.front());
}

std::string words_of(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name() : words_of(*app.get_parent()) + ' ' + app.get_name();
}

std::string explain(const CLI::App& root, const CLI::ParseError& error) {
  const CLI::App& app = deepest(root);
  const std::string help = fmt::format("see `{} --help`", words_of(app));
  const auto extra = root.remaining().empty() ? app.remaining() : root.remaining();
  if (extra.empty()) return fmt::format("{}; {}", printable(error.what()), help);

  std::vector<std::string> known;
  if (extra.front().starts_with('-')) {
    for (const CLI::Option* option : app.get_options([](const CLI::Option* o) { return o->nonpositional(); }))
      known.push_back(option->get_name());
  } else {
    for (const CLI::App* command : app.get_subcommands([](const CLI::App*) { return true; }))
      known.push_back(command->get_name());
  }
  const std::string& word = extra.front();
  const bool is_option = word.starts_with('-');
  const std::vector<std::string_view> views(known.begin(), known.end());
  std::string meant(close_match(word, views));
  if (!equivalent_of(word).empty() && (is_option || !root.remaining().empty())) meant = equivalent_of(word);
  if (word == "get" && &app != &root) meant = app.get_name();
  if (known.empty() && meant.empty()) return fmt::format("unexpected argument {}; {}", quote(word), help);
  return fmt::format("unknown {} {}; {}{}", is_option ? "option" : "command", quote(word),
                     meant.empty() ? "" : fmt::format("did you mean \"{}\"? Or ", meant), help);
}

int finish(const Result<int>& status, const Arguments& arguments) {
  if (!status) complain(status.error(), arguments.json());
  return status.value_or(kFailed);
}

/// One name's failure does not keep the others from their turn.
int run_for_each_name(const Command& command, const Arguments& arguments) {
  const auto each = std::ranges::find(command.parameters, Use::Each, &Parameter::use);
  if (each == command.parameters.end() || arguments.all(each->name).size() == 1)
    return finish(command.run(arguments), arguments);
  if (const Result<> ready = command.prepare != nullptr ? command.prepare(arguments) : Result<>(); !ready)
    return finish(propagate(ready), arguments);
  int worst = kDone;
  std::set<std::string> done;
  for (const std::string& name : arguments.all(each->name)) {
    if (!done.insert(name).second) continue;
    Arguments one = arguments;
    one.given[each->name] = {name};
    const int status = finish(command.run(one), one);
    if (worst != kFailed && status != kDone) worst = status;
  }
  return worst;
}

}  // namespace

int run(const Commands& commands, std::vector<std::string> words) {
  Arguments arguments;
  // Split off here, because CLI11 would strip brackets from the words of the user's command.
  if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end()) {
    arguments.given["--"].assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }

  // CLI11 would read any such word as -h, so a misplaced value would print the help and exit with success.
  if (std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("-h") && word != "-h"; })) {
    complain({ErrorCode::Invalid, "no option starts with -h but -h itself; write a value that does as NAME=VALUE"},
             false);
    return kFailed;
  }

  // Accepted out of habit from `kubectl apply -f`.
  if (!words.empty() && words.front() == "deploy") std::erase(words, "-f");
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }

  CLI::App root(std::string(kAbout), "berth");
  root.footer(
      "To start:\n  berth server &\n  berth init && berth deploy berth.yaml\n\n`berth COMMAND --help` has examples.");
  root.set_version_flag("--version", "berth " BERTH_VERSION);
  for (const Parameter& parameter : parameters_of({})) add_parameter(root, parameter, arguments);
  std::map<std::string, CLI::App*> apps{{"", &root}};
  std::map<const CLI::App*, const Command*> by_app;
  for (const Command& command : commands) {
    const std::size_t space = command.path.rfind(' ');
    CLI::App* parent = apps.at(space == std::string::npos ? "" : command.path.substr(0, space));
    CLI::App* app = apps[command.path] =
        parent->require_subcommand(0, 1)->add_subcommand(command.path.substr(space + 1), command.summary);
    if (command.path == "pod") app->alias("instance");
    if (command.path == "pods") app->alias("instances");
    for (const Parameter& parameter : parameters_of(command)) add_parameter(*app, parameter, arguments);
    const auto topic =
        std::ranges::find_if(topics(), [&](const Topic& t) { return std::ranges::count(t.words, command.path) > 0; });
    app->group(topic != topics().end() ? std::string(topic->title) : "Commands");
    app->footer(command.run != nullptr ? "Examples:\n  " + join(examples_of(command), "\n  ") : "");
    by_app[app] = &command;
  }

  try {
    std::ranges::reverse(words);
    root.parse(words);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return root.exit(error);
    complain({ErrorCode::Invalid, explain(root, error)}, false);
    return kFailed;
  }
  const auto chosen = by_app.find(&deepest(root));
  if (chosen == by_app.end() || chosen->second->run == nullptr) {
    fmt::print(stderr, "{}", root.help());
    return kFailed;
  }
  const Command& command = *chosen->second;
  if (arguments.has("--") && command.path != "create" && command.path != "exec")
    return finish(invalid("only `berth create` and `berth exec` take a command after --"), arguments);
  return run_for_each_name(command, arguments);
}

}  // namespace berth::cli
