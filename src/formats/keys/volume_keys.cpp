#include "formats/keys/volume_keys.h"

#include <algorithm>
#include <set>

#include "formats/keys/name_syntax.h"
#include "model/file_names.h"
#include "model/limits.h"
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

void check_source(Reader& in, const Value& map, Mount& volume) {
  const auto is_given = [&](std::string_view key) { return static_cast<bool>(map[key]); };
  if (std::ranges::count_if(names("name", "path", "host_volume"), is_given) != 1) {
    in.problem(map, map["host_volume"] ? "needs only one of name, path and host_volume"
                                       : "needs either a name, for a volume that Berth keeps, or a path of the host");
  } else if (volume.scratch && !map["name"]) {
    in.problem(map["scratch"], "is for named volumes");
  } else if (!volume.subpath.empty() && (!map["name"] || !is_relative_directory(volume.subpath))) {
    in.problem(map["subpath"], "must be a relative path within a named volume");
  } else if (map["of"] && (!map["name"] || volume.scratch)) {
    in.problem(map["of"], "needs the name of one of that deployment's volumes, which is not a scratch one");
  } else if (volume.create && !map["path"]) {
    in.problem(map["create"], "is for a path of the host");
  } else if (map["replica"] && !map["of"]) {
    in.problem(map["replica"], "is for another deployment's volume; name that with of");
  } else if (map["directories"] && (!map["name"] || map["of"])) {
    in.problem(map["directories"], "is for the pod's own named volumes");
  }
}

const KeyTable<Mount>& container_mount_keys() {
  static const KeyTable<Mount> kKeys =
      with_changed_key(mount_keys(), "mount", [](Key<Mount>& row) { row = row.required(); });
  return kKeys;
}

}  // namespace

bool have_one_lender(const Mount& a, const Mount& b) { return a.of == b.of && a.replica == b.replica; }

const KeyTable<Mount>& mount_keys() {
  static const KeyTable<Mount> kKeys(
      {.name = "mount",
       .check = check_source,
       .one_of_json = R"([{"required": ["name"]}, {"required": ["path"]}, {"required": ["host_volume"]}])"},
      {
          key<VolumeName, &Mount::name>("name", "Of a volume that Berth keeps."),
          key<AbsolutePath, &Mount::path>("path", "Of the host."),
          key<Flag, &Mount::create>("create", "Makes the path, as a directory, where the node lacks it."),
          key<Word<parse_plain_name>, &Mount::host_volume>("host_volume",
                                                           "A directory that the node must offer under this name."),
          key<DnsName, &Mount::of>("of", "Another deployment, whose named volume this is. The pod lands beside it."),
          key<Whole<0, limits::kReplicas>, &Mount::replica>("replica", "The replica of that deployment."),
          key<AbsolutePath, &Mount::mount>("mount", "Where a container sees it."),
          key<Flag, &Mount::readonly>("readonly", "Mounts it read-only."),
          key<Flag, &Mount::scratch>("scratch", "For a named volume that does not tie its replica to a node."),
          key<Name, &Mount::subpath>("subpath", "Mounts only this file or directory of a named volume."),
          key<Directory, &Mount::link>("link", "For a process: a link to it in the working directory."),
          key<ListOf<Directory>, &Mount::directories>("directories", "Made in a named volume, for any user to write."),
      });
  return kKeys;
}

void read_volumes(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  std::set<std::string> taken;
  const auto check_unique = [&](const Value& item, const Mount& volume) {
    const auto same = std::ranges::find(spec.pod.volumes, volume.name, &Mount::name);
    if (!volume.name.empty() && same != spec.pod.volumes.end() && same->scratch != volume.scratch)
      in.problem(item, fmt::format("{} is a scratch volume in one place and not in another", quote(volume.name)));
    if (!volume.of.empty() && volume.of == spec.name) in.problem(item["of"], "is this deployment itself");
    if (!volume.of.empty() && spec.kind == Kind::System)
      in.problem(item["of"], "is on one node, and a system deployment is on all");
    if (const Mount* other = spec.pod.borrowed_volume();
        other != nullptr && !volume.of.empty() && !have_one_lender(*other, volume))
      in.problem(item["of"], "a pod can mount the volumes of only one other replica");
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
