#include "os/spawn.h"

#include <fcntl.h>
#include <spawn.h>

#include "model/text.h"
#include "os/argv.h"
#include "os/system_error.h"

namespace berth {

Result<pid_t> start_program(const Program& program) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  int next = 0;
  for (const int descriptor : program.descriptors) {
    if (descriptor < 0) {
      posix_spawn_file_actions_addopen(&files, next++, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&files, descriptor, next++);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&files, next);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  pid_t process = 0;
  const int error = posix_spawnp(&process, program.file.c_str(), &files, &attributes,
                                 pointers_to(program.arguments).data(), pointers_to(program.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = error;
  if (error != 0) return cannot("start", printable(program.file));
  return process;
}

}  // namespace berth
