#include "formats/keys/volume_keys.h"

#include <algorithm>
#include <set>

#include "formats/keys/syntax.h"
#include "model/file_names.h"
#include "model/text.h"

namespace berth::keys {
namespace {

std::string hyphenated(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', '-');
  return text;
}

Result<std::string> parse_volume_name(std::string_view text) {
  if (is_volume_name(text)) return std::string(text);
  return invalid("{} is not a volume's name; use up to 63 lower-case letters and digits, with - or _ between them",
                 quote(text));
}

struct VolumeName : Parsed<parse_volume_name> {
  static Json schema(Definitions& /*definitions*/) {
    return {{"type", "string"}, {"pattern", "^[a-z0-9]([a-z0-9_-]{0,61}[a-z0-9])?$"}};
  }
};

Result<std::string> parse_absolute_path(std::string_view text) {
  if (!text.starts_with('/') || has_control_character(text)) return invalid("{} is not an absolute path", quote(text));
  return std::string(text);
}

struct AbsolutePath : Parsed<parse_absolute_path> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}, {"pattern", "^/"}}; }
};

void check_source(Reader& in, const Value& map, Mount& volume) {
  if (static_cast<bool>(map["name"]) == static_cast<bool>(map["path"])) {
    in.problem(map, "needs either a name, for a volume that Berth keeps, or a path of the host");
  } else if (volume.scratch && map["path"]) {
    in.problem(map["scratch"], "is for named volumes");
  } else if (!volume.subpath.empty() && (map["path"] || !is_relative_directory(volume.subpath))) {
    in.problem(map["subpath"], "must be a relative path within a named volume");
  }
}

const KeyTable<Mount>& container_mount_keys() {
  static const KeyTable<Mount> kKeys =
      with_changed_key(mount_keys(), "mount", [](Key<Mount>& row) { row = row.required(); });
  return kKeys;
}

}  // namespace

const KeyTable<Mount>& mount_keys() {
  static const KeyTable<Mount> kKeys(
      {.name = "mount", .check = check_source, .one_of_json = R"([{"required": ["name"]}, {"required": ["path"]}])"},
      {
          key<VolumeName, &Mount::name>("name", "Of a volume that Berth keeps."),
          key<AbsolutePath, &Mount::path>("path", "Of the host."),
          key<AbsolutePath, &Mount::mount>("mount", "Where a container sees it."),
          key<Flag, &Mount::readonly>("readonly", "Mounts it read-only."),
          key<Flag, &Mount::scratch>("scratch", "For a named volume that does not tie its replica to a node."),
          key<Name, &Mount::subpath>("subpath", "Mounts only this file or directory of a named volume."),
      });
  return kKeys;
}

void read_volumes(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  std::set<std::string> taken;
  const auto check_unique = [&](const Value& item, const Mount& volume) {
    const auto same = std::ranges::find(spec.pod.volumes, volume.name, &Mount::name);
    if (!volume.name.empty() && same != spec.pod.volumes.end() && same->scratch != volume.scratch)
      in.problem(item, fmt::format("{} is a scratch volume in one place and not in another", quote(volume.name)));
    // Names that differ only in `_` and `-` would share one $VOLUME_NAME variable.
    for (const std::string& unique : {volume.subpath.empty() ? hyphenated(volume.name) : "", volume.mount}) {
      if (!unique.empty() && !taken.insert(unique).second)
        in.problem(item, fmt::format("{} is used twice", quote(unique)));
    }
  };
  if (spec.pod.driver() == Driver::Container) {
    ListOf<Nested<container_mount_keys>>::read(in, list, spec.pod.volumes, check_unique);
  } else {
    ListOf<Nested<mount_keys>>::read(in, list, spec.pod.volumes, check_unique);
  }
}

}  // namespace berth::keys
