#include "agent/data_dir.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <random>

#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kIdentityFile = "identity.json";

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

Result<Identity> load_or_make_identity(const fs::path& root) {
  const fs::path file = root / kIdentityFile;
  if (!is_there(file)) {
    if (chmod(root.c_str(), 0700) != 0) return cannot("protect", root.string());
    if (auto saved = replace_file(file, encode(Identity{kFormat, random_id()})); !saved) return propagate(saved);
  }
  Result<Identity> identity = load<Identity>(file);
  if (identity && identity->format != kFormat) {
    return invalid("{} has format {}, and this version of berth reads only format {}", root.string(), identity->format,
                   kFormat);
  }
  return identity;
}

/// A pod may leave directories without write permission, which even their owner cannot empty.
void make_tree_writable(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(path, ignored))) return;
  fs::permissions(path, fs::perms::owner_all, ignored);
  for (const fs::path& entry : entries_of(path)) make_tree_writable(entry);
}

void delete_tree(const fs::path& path) {
  std::error_code failure;
  fs::remove_all(path, failure);
  if (failure == std::errc::permission_denied) {
    make_tree_writable(path);
    fs::remove_all(path, failure);
  }
  if (failure) spdlog::warn("cannot delete {}: {}", path.string(), failure.message());
}

}  // namespace

Result<std::unique_ptr<DataDir>> DataDir::open(const fs::path& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  // Canonical, because a pod's processes are known by the path of its directory.
  const fs::path root = failure ? path : fs::canonical(path, failure);
  if (failure)
    return fail(ErrorCode::Unavailable, "cannot use {} as a data directory: {}", path.string(), failure.message());

  Descriptor lock = open_file(root / "lock", O_RDWR | O_CREAT);
  if (!lock) return cannot("write in", root.string());
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return cannot("lock", root.string());
    return fail(ErrorCode::Conflict, "another agent is using {}; give each its own --data-dir", root.string());
  }
  Result<Identity> identity = load_or_make_identity(root);
  if (!identity) return propagate(identity);
  for (const char* name : {"pods", "volumes", "logs", "trash"}) {
    if (auto made = make_directory(root / name); !made) return propagate(made);
  }
  return std::make_unique<DataDir>(root, std::move(lock), std::move(*identity));
}

DataDir::DataDir(fs::path root, Descriptor lock, Identity identity)
    : root_(std::move(root)), lock_(std::move(lock)), identity_(std::move(identity)) {
  for (const fs::path& left : entries_of(root_ / "trash")) delete_later(left);
}

Result<> DataDir::join(const std::string& cluster) {
  Identity joined = identity_;
  joined.cluster = cluster;
  return replace_file(root_ / kIdentityFile, encode(joined)).map([&] { identity_ = joined; });
}

void DataDir::allow_traversal() const {
  std::error_code ignored;
  fs::permissions(root_, fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add, ignored);
}

Result<> DataDir::discard(const fs::path& directory) {
  const fs::path target = root_ / "trash" / random_id();
  if (rename(directory.c_str(), target.c_str()) != 0)
    return errno == ENOENT ? Result<>() : cannot("delete", directory.string());
  delete_later(target);
  return {};
}

Result<> DataDir::retire(const fs::path& pod_dir) {
  retired_.take(pod_dir);
  return discard(pod_dir);
}

void DataDir::delete_later(fs::path path) {
  if (deleting_.valid() && deleting_.wait_for(0s) == std::future_status::ready) deleting_ = {};
  deleting_ = std::async(std::launch::async, [before = std::move(deleting_), path = std::move(path)]() mutable {
    if (before.valid()) before.get();
    delete_tree(path);
  });
}

}  // namespace berth::agent
