#include "agent/drivers/exit_status.h"

#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "agent/clock.h"

namespace berth::agent {

Ending ending_of(int wait_status) {
  if (WIFEXITED(wait_status)) {
    const int status = WEXITSTATUS(wait_status);
    return {status == 0 ? Outcome::Succeeded : Outcome::Failed, fmt::format("exited with status {}", status), now(),
            status};
  }
  const int number = WTERMSIG(wait_status);
  const char* name = sigabbrev_np(number);
  return {Outcome::Failed,
          name != nullptr ? fmt::format("killed by SIG{}", name) : fmt::format("killed by signal {}", number), now(),
          128 + number};
}

Ending ending_for(int exit_code, Time at) {
  // An engine gives a death by a signal as a shell does.
  const int signal = exit_code - 128;
  Ending ending = ending_of(signal > 0 && signal <= SIGSYS ? W_EXITCODE(0, signal) : W_EXITCODE(exit_code & 0xff, 0));
  ending.at = at;
  return ending;
}

Ending ending_of_failed_start(const Error& error) {
  return {error.code == ErrorCode::Unavailable ? Outcome::Lost : Outcome::Failed, error.message, now()};
}

}  // namespace berth::agent
