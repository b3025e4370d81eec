#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "model/result.h"
#include "os/descriptor.h"
#include "os/directories.h"
#include "os/owner.h"

// Reading and writing in a directory that a pod can change at any moment. `root` is trusted, and nothing below it is.
// A full or faulty disk is `ErrorCode::Unavailable`. A link or a file in the way, `..` and an absolute path are
// `ErrorCode::Invalid`. These are safe on any thread.
namespace berth {

/// Opens root/relative as a directory, making what is missing (mode `mode`, given to `owner`), and following no link
/// below `root`. Empty or "." is the root itself, which must exist.
[[nodiscard]] Result<Descriptor> open_directory_beneath(const fs::path& root, const fs::path& relative,
                                                        std::optional<Owner> owner = {}, mode_t mode = 0755);

/// `InPlace` keeps the inode, for a file that is bind-mounted. A reader may then see a part of the text.
enum class Replace { Atomically, InPlace };

/// Makes the missing directories too. The file gets no setuid or setgid bit. It does not wait for the disk.
[[nodiscard]] Result<> write_beneath(const fs::path& root, const fs::path& relative, std::string_view text, mode_t mode,
                                     std::optional<Owner> owner, Replace how);

/// Lets whoever may read root/relative run it too. Returns false, and changes nothing, unless it is a regular file.
[[nodiscard]] bool make_executable_beneath(const fs::path& root, const fs::path& relative);

/// Fails for anything but a regular file of at most `most` bytes (never blocks on a FIFO).
[[nodiscard]] Result<std::string> read_beneath(const fs::path& root, const fs::path& relative, std::size_t most);

}  // namespace berth
