#include "cli/terminal/prompt.h"

#include <unistd.h>

#include <iostream>

namespace berth::cli {
namespace {

/// Twice the longest value that the server takes, so that an overlong one gets the server's refusal.
constexpr std::size_t kMostRead = 128 << 10;

}  // namespace

std::string read_hidden(const std::string& prompt) {
  if (isatty(STDIN_FILENO) != 0) {
    const char* typed = getpass(prompt.c_str());
    return typed == nullptr ? "" : typed;
  }
  std::string text(kMostRead, '\0');
  text.resize(std::cin.read(text.data(), std::ssize(text)).gcount());
  if (text.ends_with('\n')) text.resize(text.size() - (text.ends_with("\r\n") ? 2 : 1));
  return text;
}

}  // namespace berth::cli
