#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cli/command.h"

// Every command, and what the help, the man page and the completions say of them all.
namespace berth::cli {

constexpr std::string_view kAbout = "Berth decides which machine runs each pod, runs it there, and keeps it running.";

/// The command's own, and those that every command or every remote one takes.
[[nodiscard]] std::vector<Parameter> parameters_of(const Command& command);

struct Topic {
  std::string_view title;
  /// The first words of its commands.
  std::vector<std::string_view> words;
};
[[nodiscard]] std::span<const Topic> topics();

/// Berth's word for one of kubectl's, nomad's or docker's; empty for any other.
[[nodiscard]] std::string_view own_word_for(std::string_view word);

/// Lines for a shell.
[[nodiscard]] std::vector<std::string> examples_of(const Command& command);

}  // namespace berth::cli
