#include "agent/drivers/process/ending_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/drivers/process/shim.h"
#include "agent/records.h"
#include "os/descriptor.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr std::size_t kEndingBytes = 4096;

}  // namespace

Result<> reserve_ending(const fs::path& pod_dir) {
  // Spaces, since JSON may be followed by any number of them.
  return replace_file(pod_dir / shim::kEndingRoomFile, std::string(kEndingBytes, ' '), Survives::Crash);
}

bool store_ending(const fs::path& pod_dir, const Ending& ending) {
  const fs::path file = pod_dir / shim::kEndingFile;
  const fs::path room = pod_dir / shim::kEndingRoomFile;
  const std::string text = encode(ending);
  mkdir(pod_dir.c_str(), 0711);  // In case it has been deleted.
  if (replace_file(file, text)) return true;
  const Descriptor reserved = open_file(room, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
  return reserved && write_all(reserved, text) && fsync(reserved.get()) == 0 &&
         rename(room.c_str(), file.c_str()) == 0 && fsync(open_file(pod_dir, O_RDONLY).get()) == 0;
}

}  // namespace berth::agent
