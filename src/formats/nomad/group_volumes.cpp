// What a task mounts: the group's `volume`s, paths of the host, and its own directories.

#include "formats/keys/parse_names.h"
#include "formats/nomad/group.h"
#include "formats/nomad/task_paths.h"
#include "model/file_names.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

class Mounts {
 public:
  explicit Mounts(Group& group) : group_(group), task_volume_(group.volume_for(kTaskVolume)) {}

  void add_binds(const Stanza& config) {
    for (const std::string& entry : config.texts("volumes")) {
      const std::vector<std::string> parts = split(entry, ':');
      const std::string mode = parts.size() > 2 ? parts[2] : "rw";
      if (parts.size() < 2 || parts.size() > 3 || (mode != "rw" && mode != "ro") ||
          !bind(parts[0], parts[1], mode == "ro"))
        config.unsupported(
            "volumes",
            "Berth mounts a fixed path of the host or of the task, as in /srv/data:/data or local/site:/site:ro");
    }
    for (const std::string_view key : {"mount", "mounts"}) {
      for (const Stanza& mount : config.blocks(key)) add_mount(mount);
    }
  }

  void add_host_volumes() {
    const std::vector<Stanza> volumes = group_.stanza.blocks("volume");
    for (const Stanza& mount : group_.main.blocks("volume_mount")) {
      const auto volume = std::ranges::find(volumes, mount.text("volume"), &Stanza::label);
      if (volume == volumes.end()) {
        mount.unsupported("volume", "is not a volume of the group");
      } else if (const auto name = parse_plain_name(volume->text("source")); name && is_host_volume(*volume)) {
        add_host_volume(mount, *name, mount.flag("read_only") || volume->flag("read_only"));
      }
    }
  }

  /// With Nomad's directories for a task.
  void finish() {
    for (const std::string name : {"alloc", "local", "secrets"}) {
      if (!(name == "alloc" ? group_.has_alloc_volume() : group_.mounts_directories)) continue;
      Datum::Map volume{{"name", group_.volume_for(name)}, {"scratch", Datum::boolean(true)}};
      if (name == "alloc") volume["directories"] = Datum::List{"data", "logs", "tmp"};
      if (group_.mounts_directories)
        volume["mount"] = fmt::format("/{}{}", targets_.contains('/' + name) ? "nomad-" : "", name);
      if (!group_.is_container()) volume["link"] = name;
      volumes_.emplace_back(std::move(volume));
    }
    if (group_.mounts_directories && !group_.is_container()) group_.deployment["own_mounts"] = Datum::boolean(true);
    if (group_.uses_task_volume)
      volumes_.emplace_back(
          Datum::Map{{"name", task_volume_}, {"mount", "/nomad-task"}, {"scratch", Datum::boolean(true)}});
    group_.deployment["volumes"] = std::move(volumes_);
    if (!tmpfs_.empty()) group_.deployment["tmpfs"] = std::move(tmpfs_);
  }

 private:
  static bool is_absolute(const std::string& path) {
    return path.starts_with('/') && path.find("${") == std::string::npos && !has_control_character(path);
  }

  void add_mount(const Stanza& mount) {
    const bool plain = std::ranges::all_of(mount.body().members(), [](const auto& member) {
      return std::ranges::count(names("type", "source", "target", "readonly", "tmpfs_options"), member.first) > 0;
    });
    const std::string target = group_.interpolate(mount.text("target"));
    if (plain && mount.text("type") == "tmpfs" && is_absolute(target) && target.find(':') == std::string::npos) {
      std::string entry = target + (mount.flag("readonly") ? ":ro" : ":rw");
      const Stanza options = mount.block("tmpfs_options");
      if (const auto size = options.whole("size"); size > 0) entry += fmt::format(",size={}", *size);
      if (const auto mode = options.whole("mode"); mode > 0) entry += fmt::format(",mode={:o}", *mode);
      tmpfs_.emplace_back(std::move(entry));
    } else if (!plain || mount.text("type") != "bind" || !bind(mount.text("source"), target, mount.flag("readonly"))) {
      mount.unsupported(
          "",
          R"(Berth mounts type = "tmpfs", and "bind" from a fixed path of the host or of the task, with no other options)");
    }
  }

  void add_host_volume(const Stanza& mount, const std::string& name, bool readonly) {
    Datum::Map volume{{"host_volume", name}, {"readonly", Datum::boolean(readonly)}};
    const std::string target = group_.interpolate(mount.text("destination"));
    const std::optional<TaskPath> place = task_path(group_, mount.text("destination"));
    const bool is_in_task = !mount.text("destination").starts_with('/');
    if (!group_.is_container() && is_in_task && place && place->volume.empty() && !readonly) {
      volume["link"] = place->path;
    } else if (const std::string absolute = target.starts_with('/') ? target : '/' + target;
               is_absolute(absolute) && (group_.is_container() || !is_in_task) && targets_.insert(absolute).second) {
      volume["mount"] = absolute;
      if (!group_.is_container()) group_.deployment["own_mounts"] = Datum::boolean(true);
    } else {
      return mount.unsupported("destination", "must be a fixed, absolute path at which nothing else is mounted");
    }
    volumes_.push_back(Datum(std::move(volume)).at(mount.offset()));
  }

  bool bind(const std::string& from, const std::string& to, bool readonly) {
    const std::string source = group_.interpolate(from);
    const std::string target = group_.interpolate(to);
    if (!is_absolute(target) || !targets_.insert(target).second) return false;
    Datum::Map volume{{"mount", target}, {"readonly", Datum::boolean(readonly)}};
    if (is_absolute(source)) {
      volume["path"] = source;
    } else {
      const std::optional<TaskPath> place = source.starts_with('/') ? std::nullopt : task_path(group_, from);
      // The task's whole directory would have to hold the other volumes.
      if (!place || (place->volume == task_volume_ && place->path == ".")) return false;
      volume.insert({{"name", place->volume}, {"subpath", place->path}, {"scratch", Datum::boolean(true)}});
      group_.uses_task_volume = group_.uses_task_volume || place->volume == task_volume_;
    }
    volumes_.emplace_back(std::move(volume));
    return true;
  }

  Group& group_;
  std::string task_volume_;
  Datum::List volumes_;
  Datum::List tmpfs_;
  std::set<std::string> targets_;
};

}  // namespace

bool is_host_volume(const Stanza& volume) {
  if (!volume.text("type").empty() && volume.text("type") != "host") {
    volume.unsupported("type", "Berth has no CSI; mount the storage on the node, and offer it with --host-volume");
  } else if (const auto name = parse_plain_name(volume.text("source")); !name) {
    volume.unsupported("source", name.error().message);
  } else {
    return true;
  }
  return false;
}

void add_volumes(Group& group, const Stanza& config) {
  Mounts mounts(group);
  if (group.is_container()) mounts.add_binds(config);
  mounts.add_host_volumes();
  mounts.finish();
}

}  // namespace berth::nomad
