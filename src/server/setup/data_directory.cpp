#include "server/setup/data_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "model/text.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth {
namespace {

constexpr mode_t kOwnerOnly = 0600;

tl::unexpected<Error> failure(const std::filesystem::path& path, std::string_view cause) {
  return fail(ErrorCode::Unavailable, "{}: {}", printable(path.string()), cause);
}

/// Opens the file. If it has to be created, only its owner can read it.
int open_private(const std::filesystem::path& path) {
  return ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kOwnerOnly);
}

}  // namespace

bool DataDirectory::is_taken(const std::filesystem::path& path) {
  const DataDirectory probe(path, ::open((path / "server.lock").c_str(), O_RDONLY | O_CLOEXEC));
  return probe.lock_ >= 0 && ::flock(probe.lock_, LOCK_SH | LOCK_NB) != 0;
}

Result<DataDirectory> DataDirectory::take(const std::filesystem::path& path) {
  std::error_code error;
  // Other users may traverse it, as a pod with a `user` must to reach its volumes. Only the owner can read its files.
  if (std::filesystem::create_directories(path, error))
    std::filesystem::permissions(path, std::filesystem::perms{0711}, error);
  if (error) return failure(path, error.message());
  DataDirectory directory(path, open_private(path / "server.lock"));
  if (directory.lock_ < 0) return failure(path, std::strerror(errno));
  if (::flock(directory.lock_, LOCK_EX | LOCK_NB) != 0)
    return failure(path, "another server is using this data directory");

  return directory;
}

DataDirectory::~DataDirectory() {
  if (lock_ >= 0) ::close(lock_);
}

bool DataDirectory::has_served_a_cluster() const {
  return is_there(path_ / "admin.token") || is_there(path_ / "join.token");
}

Result<> DataDirectory::write(const std::string& name, std::string_view line) const {
  const std::string text = fmt::format("{}\n", trim(line));
  return read_file(path_ / name).value_or("") == text ? Result<>() : replace_file(path_ / name, text);
}

}  // namespace berth
