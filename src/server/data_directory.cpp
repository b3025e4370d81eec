#include "server/data_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "model/text.h"

namespace berth {
namespace {

constexpr mode_t kOwnerOnly = 0600;

tl::unexpected<Error> failure(const std::filesystem::path& path, std::string_view cause) {
  return fail(ErrorCode::Unavailable, "{}: {}", printable(path.string()), cause);
}

/// Makes the file, if there is none, so that nobody else can read it.
int open_private(const std::filesystem::path& path) {
  return ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kOwnerOnly);
}

}  // namespace

Result<DataDirectory> DataDirectory::take(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error))
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  if (error) return failure(path, error.message());
  DataDirectory directory(path, open_private(path / "server.lock"));
  if (directory.lock_ < 0) return failure(path, std::strerror(errno));
  if (::flock(directory.lock_, LOCK_EX | LOCK_NB) != 0)
    return failure(path, "another server is using this data directory");
  // The database holds the tokens, and SQLite gives its other files the mode of this one.
  ::close(open_private(directory.database()));
  return directory;
}

DataDirectory::~DataDirectory() {
  if (lock_ >= 0) ::close(lock_);
}

Result<> DataDirectory::write(const std::string& name, const std::string& line) const {
  const std::filesystem::path draft = path_ / (name + ".new");
  ::close(open_private(draft));
  if (!(std::ofstream(draft) << line << '\n' << std::flush)) return failure(draft, std::strerror(errno));
  std::error_code error;
  std::filesystem::rename(draft, path_ / name, error);
  if (error) return failure(draft, error.message());
  return {};
}

}  // namespace berth
