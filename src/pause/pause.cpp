// A program that waits until it is killed. A container that runs it holds the network of a pod with several tasks.
// It must run in any image, so it is static, and without the C library's start-up it is a few kilobytes.

#include <sys/syscall.h>
#include <unistd.h>

extern "C" [[noreturn]] void wait_for_ever() {
  for (;;) syscall(SYS_ppoll, nullptr, 0, nullptr, nullptr, 0);
}
