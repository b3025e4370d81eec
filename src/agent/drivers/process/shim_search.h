#pragma once

#include <sys/types.h>

#include <map>

#include "os/descriptor.h"
#include "os/directories.h"

// Finding shims by the FIFO that each holds open, which works even when their pods' files are damaged or deleted.
namespace berth::agent {

/// Opens a pod's FIFO for writing. That fails with ENXIO if no shim reads it, and with ENOENT if there is no FIFO.
/// Otherwise the descriptor polls with an error as soon as the shim has exited.
[[nodiscard]] Descriptor open_control_pipe(const fs::path& pod_dir);
/// The same, by way of the shim's own descriptor.
[[nodiscard]] Descriptor open_control_pipe_of(pid_t shim);

/// The shims whose FIFOs have been deleted, by their pods' directories in `pods`. Those need not exist either.
[[nodiscard]] std::map<fs::path, pid_t> shims_without_fifo(const fs::path& pods);

/// The id that the pod's last shim wrote down, or 0. It may be another process's by now.
[[nodiscard]] pid_t recorded_shim(const fs::path& pod_dir);
/// The shim that reads the FIFO, or 0. Unless it is `likely`, every process is looked at.
[[nodiscard]] pid_t shim_reading(const Descriptor& pipe, pid_t likely);

}  // namespace berth::agent
