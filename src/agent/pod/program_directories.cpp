#include "agent/pod/program_directories.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/pod/pod_site.h"
#include "agent/pod/volumes.h"
#include "model/tasks.h"
#include "model/text.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

VolumeUsers users_of_volumes(const PodTemplate& pod) {
  for (const Task& task : pod.tasks) {
    const PodTemplate program = program_of(pod, task);
    if (program.driver() != pod.driver() || (pod.driver() == Driver::Process && program.user != pod.user))
      return VolumeUsers::Several;
  }
  return pod.driver() == Driver::Container ? VolumeUsers::Containers : VolumeUsers::OneUser;
}

Result<> check_foreign_volume(const Mount& mount, const PodContext& context) {
  const fs::path directory = directory_of(mount, context);
  if (!mount.host_volume.empty() && directory.empty()) {
    return fail(ErrorCode::Unavailable, "this node offers no {}host volume {}; give its agent --host-volume",
                mount.readonly ? "" : "writable ", quote(mount.host_volume));
  }
  if (!mount.of.empty() && (context.pod.borrowed_volume == 0 || !is_there(directory)))
    return fail(ErrorCode::Unavailable, "this node lacks the volume {} of {}", quote(mount.name), printable(mount.of));
  return {};
}

void make_open_directories(const Mount& mount, const PodContext& context) {
  for (const std::string& name : mount.directories) {
    const fs::path root = directory_of(mount, context);
    // What the pod has since put in the place of one is its own affair.
    if (std::error_code ignored; fs::exists(fs::symlink_status(root / name, ignored))) continue;
    if (const Result<Descriptor> made = open_directory_beneath(root, name))
      std::ignore = chmod(path_of(*made).c_str(), 0777);
  }
}

Result<> make_link(const Mount& mount, const PodContext& context, const Launch& launch, std::optional<Owner> owner) {
  const fs::path link = mount.link;
  const Result<Descriptor> parent = open_directory_beneath(launch.work_dir, link.parent_path(), owner);
  if (!parent) return propagate(parent);
  const fs::path target = directory_of(mount, context) / mount.subpath;
  unlinkat(parent->get(), link.filename().c_str(), 0);
  if (symlinkat(target.c_str(), parent->get(), link.filename().c_str()) == 0) return {};
  return errno == EEXIST ? invalid("cannot link {} to a volume: it is a directory", quote(mount.link))
                         : cannot("make the link", mount.link);
}

}  // namespace

Result<> make_program_directories(const PodOrder& order, const PodContext& context, const Launch& launch) {
  const VolumeUsers users = users_of_volumes(*context.pod.pod);
  for (const std::string& volume : launch.volumes) {
    if (auto made = make_private_directory(volume).and_then([&] { return set_access(volume, users); }); !made)
      return made;
  }
  for (const Mount& mount : order.pod->volumes) {
    if (auto there = check_foreign_volume(mount, context); !there) return there;
    make_open_directories(mount, context);
    if (std::error_code ignored; mount.create) fs::create_directories(mount.path, ignored);
  }
  if (launch.container) return {};
  if (auto made = make_private_directory(launch.work_dir); !made) return made;
  for (const Mount& mount : order.pod->volumes) {
    if (mount.link.empty()) continue;
    auto linked = owner_of_files(*order.pod).and_then([&](std::optional<Owner> owner) {
      return make_link(mount, context, launch, owner);
    });
    if (!linked) return linked;
  }
  return {};
}

}  // namespace berth::agent
