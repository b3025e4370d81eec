#include "agent/data_dir.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <random>

#include "os/system_error.h"
#include "os/tree.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kIdentityFile = "identity.json";

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

tl::unexpected<Error> without_identity(const std::string& problem) {
  return invalid(R"({}. To recover, put back a copy of it, or write {{"format":{}}} into it: the agent then keeps its )"
                 "pods and volumes under a new id, which the server admits once the node is Dead or removed",
                 problem, kFormat);
}

Result<Identity> load_or_make_identity(const fs::path& root) {
  const fs::path file = root / kIdentityFile;
  Result<Identity> identity = Identity{kFormat};
  if (is_there(file)) {
    identity = load<Identity>(file);
  } else if (!entries_of(root / "pods").empty() || !entries_of(root / "volumes").empty()) {
    return without_identity(file.string() + " is missing, though its directory holds pods or volumes");
  } else if (chmod(root.c_str(), 0700) != 0) {
    return cannot("protect", root.string());
  }
  if (!identity) return without_identity(identity.error().message);
  if (identity->format == 0) return without_identity(file.string() + " is damaged: it names no format");
  if (identity->format != kFormat) {
    return invalid("{} has format {}, and this version of berth reads only format {}", root.string(), identity->format,
                   kFormat);
  }
  if (!identity->agent.empty()) return identity;
  identity->agent = random_id();
  return replace_file(file, encode(*identity)).and_then([&] { return identity; });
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
  // On a full disk even a move may fail, and deleting is what makes room.
  if (rename(directory.c_str(), target.c_str()) != 0) return remove_tree(directory);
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
    if (const Result<> removed = remove_tree(path); !removed) spdlog::warn("{}", removed.error().message);
  });
}

}  // namespace berth::agent
