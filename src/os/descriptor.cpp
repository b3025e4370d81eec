#include "os/descriptor.h"

#include <fcntl.h>

#include <cerrno>

namespace berth {

Descriptor open_file(const std::filesystem::path& path, int flags) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, 0600));
}

std::filesystem::path path_of(int descriptor) {
  return descriptor == AT_FDCWD ? "." : "/proc/self/fd/" + std::to_string(descriptor);
}

bool write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(file.get(), text.data(), text.size()));
    if (count < 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

}  // namespace berth
