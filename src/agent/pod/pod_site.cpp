#include "agent/pod/pod_site.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/drivers/process/account.h"
#include "model/file_place.h"

namespace berth::agent {

Result<PodSite> site_of(const PodOrder& order, const PodContext& context, const std::string& path, const std::string& volume) {
  const PodTemplate& pod = *order.pod;
  const Result<FilePlace> place = place_in_pod(pod, path, volume);
  if (!place) return propagate(place);
  PodSite site{.relative = place->relative};
  if (place->volume != nullptr) site.root = directory_of(*place->volume, context);
  if (pod.driver() == Driver::Container) {
    site.mounted_alone = place->volume == nullptr || std::ranges::any_of(pod.volumes, [&](const Mount& mount) {
      return mount.name == place->volume->name && fs::path(mount.subpath).lexically_normal() == site.relative;
    });
    return site;
  }
  if (site.root.empty()) site.root = work_directory(context);
  const auto account = account_for(pod.user);
  if (!account) return propagate(account);
  if (*account) site.owner = Owner{(*account)->user, (*account)->group};
  return site;
}

Result<> prepare_subpaths(const PodOrder& order, const PodContext& context) {
  for (const Mount& mount : order.pod->volumes) {
    if (mount.subpath.empty()) continue;
    const fs::path root = directory_of(mount, context);
    const fs::path subpath = mount.subpath;
    const Result<Descriptor> parent = open_directory_beneath(root, subpath.parent_path());
    if (!parent) return propagate(parent);
    struct stat status {};
    if (fstatat(parent->get(), subpath.filename().c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode)) continue;
    if (const auto directory = open_directory_beneath(root, subpath); !directory) return propagate(directory);
  }
  return {};
}

}  // namespace berth::agent
