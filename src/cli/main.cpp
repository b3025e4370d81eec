#include <cstdio>
#include <exception>
#include <new>

#include "agent/agent.h"
#include "cli/commands/commands.h"
#include "cli/parser.h"
#include "cli/terminal/terminal.h"

int main(int argc, char** argv) {
  using namespace berth::cli;
  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.front() == berth::kShimCommand) return berth::run_shim({words.begin() + 1, words.end()});
  try {
    const bool completes = !words.empty() && words.front() == kCompleteCommand;
    const int status = completes ? complete({words.begin() + 1, words.end()}) : run(all_commands(), std::move(words));
    if (std::fflush(stdout) == 0) return status;
    complain({berth::ErrorCode::Unavailable, "the output could not be written"}, false);
  } catch (const std::bad_alloc&) {
    complain({berth::ErrorCode::Unavailable, "there is not enough memory for this; allow more, or give less input"},
             false);
  } catch (const std::exception& error) {
    complain({berth::ErrorCode::Unavailable, error.what()}, false);
  }
  return kFailed;
}
