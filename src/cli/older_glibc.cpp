// The binary must start on glibc 2.35. libstdc++'s `random_device` refers to `arc4random`, which came in 2.36, so the
// linker is told to call this in its place.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming): the linker's
// name
extern "C" std::uint32_t __wrap_arc4random() {
  std::uint32_t number = 0;
  if (getentropy(&number, sizeof number) != 0) std::abort();
  return number;
}
