#include "agent/pod/volumes.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>

#include "model/text.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// It cannot collide with a volume's directory, since no volume's name has a dot.
constexpr std::string_view kRecordFile = "volume.json";

}  // namespace

Volumes::Volumes(DataDir& data) : data_(data) {
  for (const fs::path& directory : entries_of(data.volumes())) {
    const auto id = static_cast<VolumeId>(to_integer(directory.filename().native()).value_or(0));
    const auto volume = load<Volume>(directory / kRecordFile);
    if (volume && volume->id != 0) {
      volumes_[volume->id] = *volume;
      continue;
    }
    const std::string problem =
        volume ? (directory / kRecordFile).string() + " names no volume" : volume.error().message;
    spdlog::warn("{}", problem);
    if (id != 0) damaged_[id] = problem;
  }
}

Result<> Volumes::provide(const PodOrder& order) {
  if (!order.pod->binds()) return {};
  const fs::path record = path_of(order.volume) / kRecordFile;
  const bool known = volumes_.contains(order.volume) && is_there(record);
  Volume volume = known ? volumes_[order.volume]
                        : Volume{.id = order.volume,
                                 .deployment = order.deployment,
                                 .replica = order.replica,
                                 .state = VolumeState::Present};
  // Ids are unique only within a cluster, and this directory may have served another.
  if (volume.deployment != order.deployment || volume.replica != order.replica) {
    return fail(ErrorCode::Conflict, "{} holds the data of replica {} of {}", path_of(volume.id).string(),
                volume.replica, printable(volume.deployment));
  }
  Result<> made;
  order.pod->for_each_mount([&](const Mount& mount) {
    if (!mount.binds() || !made) return;
    made = make_private_directory(path_of(volume.id) / mount.name);
    if (std::ranges::count(volume.names, mount.name) == 0) volume.names.push_back(mount.name);
  });
  if (!made) return made;
  if (known && volume == volumes_[volume.id]) return {};
  return replace_file(record, encode(volume)).map([&] {
    volumes_[volume.id] = volume;
    damaged_.erase(volume.id);
  });
}

void Volumes::mend(const PodOrder& order) {
  if (!damaged_.contains(order.volume)) return;
  if (const Result<> provided = provide(order); !provided) spdlog::warn("{}", provided.error().message);
}

void Volumes::remove(VolumeId id) {
  if (!volumes_.contains(id)) return;
  if (const Result<> gone = data_.discard(path_of(id)); !gone) return spdlog::warn("{}", gone.error().message);
  spdlog::info("deleted volume {} of {}", id, printable(volumes_[id].deployment));
  volumes_.erase(id);
}

std::vector<Volume> Volumes::present() const {
  std::vector<Volume> found;
  for (const auto& [id, volume] : volumes_) {
    if (is_there(path_of(id))) found.push_back(volume);
  }
  return found;
}

std::vector<std::string> Volumes::warnings() const {
  std::vector<std::string> warnings;
  for (const auto& [id, problem] : damaged_) {
    if (!is_there(path_of(id))) continue;
    warnings.push_back(fmt::format(R"({}; the data is kept. To recover, write {{"id":{},"deployment":"PROJECT/NAME",)"
                                   R"("replica":N}} into it, as `berth volumes` lists them, and restart the agent)",
                                   problem, id));
  }
  return warnings;
}

Result<> set_access(const fs::path& volume, VolumeUsers users) {
  const fs::path parent = volume.parent_path();
  std::error_code ignored;
  if (users != VolumeUsers::OneUser) {
    if (chmod(parent.c_str(), users == VolumeUsers::Several ? 0711 : 0700) != 0)
      return cannot("protect", parent.string());
    // Only while it is empty: a database may insist on the mode that it has set.
    if (fs::is_empty(volume, ignored)) fs::permissions(volume, fs::perms::all, ignored);
  } else if (fs::status(parent, ignored).permissions() == fs::perms::owner_all) {
    for (const fs::path& sibling : entries_of(parent)) {
      if (fs::is_directory(sibling, ignored) && chmod(sibling.c_str(), 0700) != 0)
        return cannot("protect", sibling.string());
    }
    if (chmod(parent.c_str(), 0711) != 0) return cannot("open up", parent.string());
  }
  return {};
}

}  // namespace berth::agent
