#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/result.h"

// The command line as data. Only `parser.cpp` includes CLI11, which is slow to compile.
namespace berth::cli {

constexpr int kDone = 0;
constexpr int kFailed = 1;
/// Done, with replicas left pending.
constexpr int kPending = 2;

struct Parameter {
  /// `Each` is one or more names, and runs the command for each in turn.
  enum class Use { Optional, Required, Repeated, OneOrMore, Each };

  /// `--name` for an option, `NAME` for an argument.
  std::string name;
  /// What an option's value is called in the help. Empty for a flag.
  std::string value;
  std::string help;
  Use use = Use::Optional;
};

[[nodiscard]] inline Parameter flag(std::string name, std::string help) {
  return {std::move(name), "", std::move(help)};
}
[[nodiscard]] inline Parameter argument(std::string name, std::string help,
                                        Parameter::Use use = Parameter::Use::Required) {
  return {std::move(name), "", std::move(help), use};
}

/// What was typed, by the names of the parameters. What follows `--` is under that name.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;

  [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
  [[nodiscard]] std::string get(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? given.at(name).back() : otherwise;
  }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const {
    return has(name) ? given.at(name) : std::vector<std::string>{};
  }
  [[nodiscard]] bool json() const { return has("--json"); }

  /// Reads the value, if it was given, by a function from text to a Result. An error names the parameter.
  template <class T, class Parse>
  Result<> read(const std::string& name, T& target, Parse parse) const {
    if (!has(name)) return {};
    auto parsed = parse(get(name));
    if (!parsed) return invalid("{}: {}", name, parsed.error().message);
    target = std::move(*parsed);
    return {};
  }
};

struct Command {
  /// Its words, such as `node drain`.
  std::string path;
  std::string summary;
  std::vector<Parameter> parameters;
  /// Returns the exit status. Null for a word that only groups commands.
  Result<int> (*run)(const Arguments&) = nullptr;
  /// Whether it talks to a server, and so takes `--addr` and `--token`.
  bool remote = true;
  /// Given several names for a parameter of `Use::Each`, this is called first. If it fails, nothing is run.
  Result<> (*prepare)(const Arguments&) = nullptr;
};

using Commands = std::vector<Command>;

}  // namespace berth::cli
