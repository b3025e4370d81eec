#include "agent/pod/pod_site.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/drivers/process/account.h"
#include "model/file_place.h"

namespace berth::agent {

Result<std::optional<Owner>> owner_of_files(const PodTemplate& pod) {
  return account_for(pod.user).map([](const std::optional<Account>& account) {
    return account ? std::optional(Owner{account->user, account->group}) : std::nullopt;
  });
}

Result<PodSite> site_of(const PodOrder& order, const PodContext& context, const std::string& path,
                        const std::string& volume) {
  const PodTemplate& pod = *order.pod;
  const Result<FilePlace> place = place_in_pod(pod, path, volume);
  if (!place) return propagate(place);
  PodSite site{.relative = place->relative};
  if (place->volume != nullptr) site.root = directory_of(*place->volume, context);
  if (pod.driver() == Driver::Container) {
    site.mounted_alone =
        place->volume == nullptr || std::ranges::any_of(pod.volumes, [&](const Mount& mount) {
          return mount.name == place->volume->name && fs::path(mount.subpath).lexically_normal() == site.relative;
        });
    return site;
  }
  if (site.root.empty()) site.root = work_directory(order, context);
  return owner_of_files(pod).map([&](std::optional<Owner> owner) {
    site.owner = owner;
    return site;
  });
}

void find_brought_program(Launch& launch, const PodTemplate& pod) {
  if (!pod.needs_preparing() || launch.command.empty()) return;
  const fs::path program = launch.command.front();
  std::vector<fs::path> candidates;
  if (program.is_absolute()) {
    candidates.push_back(program.lexically_relative(launch.work_dir));
  } else {
    candidates.push_back(program);
    for (const Artifact& artifact : pod.artifacts) {
      if (artifact.volume.empty())
        candidates.push_back((artifact.as_file ? fs::path(artifact.path).parent_path() : fs::path(artifact.path)) /
                             program);
    }
    for (const File& file : pod.files) {
      if (file.volume.empty() && fs::path(file.path).filename() == program) candidates.emplace_back(file.path);
    }
  }
  for (const fs::path& candidate : candidates) {
    if (!make_executable_beneath(launch.work_dir, candidate.lexically_normal())) continue;
    launch.command.front() = launch.work_dir / candidate.lexically_normal();
    return;
  }
}

Result<> prepare_subpaths(const PodOrder& order, const PodContext& context) {
  for (const Mount& mount : order.pod->volumes) {
    if (mount.subpath.empty()) continue;
    const fs::path root = directory_of(mount, context);
    const fs::path subpath = mount.subpath;
    const Result<Descriptor> parent = open_directory_beneath(root, subpath.parent_path());
    if (!parent) return propagate(parent);
    struct stat status {};
    if (fstatat(parent->get(), subpath.filename().c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status.st_mode))
      continue;
    if (const auto directory = open_directory_beneath(root, subpath); !directory) return propagate(directory);
  }
  return {};
}

}  // namespace berth::agent
