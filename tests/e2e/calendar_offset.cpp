// Preloaded into a server, this moves its calendar by the seconds in the file that CALENDAR_OFFSET_FILE names. The file
// is read at every call. libfaketime would also move the deadlines of timers that are on the monotonic clock.

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <fstream>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  const char* file = clock == CLOCK_REALTIME ? std::getenv("CALENDAR_OFFSET_FILE") : nullptr;
  if (std::time_t offset = 0; status == 0 && file != nullptr && std::ifstream(file) >> offset) time->tv_sec += offset;
  return status;
}
