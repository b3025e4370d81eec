#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cli/command.h"

// What the help, the man page and the completions share.
namespace berth::cli {

constexpr std::string_view kAbout = "Berth decides which machine runs each pod, runs it there, and keeps it running.";

/// The command's own parameters, and those that every command or every remote one takes.
[[nodiscard]] std::vector<Parameter> parameters_of(const Command& command);

/// A heading in the help, under which commands are listed.
struct Topic {
  std::string_view title;
  /// The first words of its commands.
  std::vector<std::string_view> words;
};
[[nodiscard]] std::span<const Topic> topics();

/// Berth's equivalent of a command or option of kubectl, nomad or docker; empty for any other word.
[[nodiscard]] std::string_view equivalent_of(std::string_view word);

/// Examples of the command, each a whole command line.
[[nodiscard]] std::vector<std::string> examples_of(const Command& command);

}  // namespace berth::cli
