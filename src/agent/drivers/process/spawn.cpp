#include "agent/drivers/process/spawn.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "agent/drivers/process/account.h"
#include "agent/drivers/process/private_root.h"
#include "model/text.h"
#include "os/argv.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

enum class Step {
  Prepare,
  Enter,
  JoinCgroup,
  JoinNetwork,
  MountHosts,
  Mount,
  SwitchUser,
  ReachVolumes,
  MakeDirectories,
  Execute
};

/// What the child writes to its parent if it cannot execute the program.
struct SpawnFailure {
  Step step;
  int error;
};

/// Made before the fork: the parent may have threads, so the child must not allocate.
struct SpawnPlan {
  const Launch& launch;
  const std::optional<Account>& account;
  const std::vector<Descriptor>& cgroup;
  const PrivateRoot& root;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  Stdio stdio;
  pid_t parent;
};

void reset_signals() {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

bool redirect(Stdio stdio) {
  return dup2(stdio.output, STDOUT_FILENO) >= 0 && dup2(stdio.errors, STDERR_FILENO) >= 0 &&
         dup2(stdio.input >= 0 ? stdio.input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0;
}

bool lead_a_group(Stdio stdio) {
  return isatty(stdio.input) == 1 ? setsid() >= 0 && ioctl(stdio.input, TIOCSCTTY, 0) == 0 : setpgid(0, 0) == 0;
}

/// The host's later mounts still reach the program, and the program's do not reach the host.
bool mount_hosts_file(const std::string& file) {
  return file.empty() || (unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
                          mount(file.c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr) == 0);
}

bool switch_to(const Account& account) {
  return setgroups(account.groups.size(), account.groups.data()) == 0 && setgid(account.group) == 0 &&
         setuid(account.user) == 0;
}

/// Whether the error comes of a disk that is full or failing, or of a table of the kernel's that is full.
bool is_fault_of_node(int error) {
  return std::ranges::count(std::array{ENOSPC, EDQUOT, EROFS, EIO, EMFILE, ENFILE, EAGAIN}, error) > 0;
}

/// Returns only on failure, with the step that failed.
Step exec_program(SpawnPlan& plan) {
  reset_signals();
  if (!lead_a_group(plan.stdio) || !redirect(plan.stdio)) return Step::Prepare;
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  if (!mount_hosts_file(plan.launch.hosts_file)) return Step::MountHosts;
  if (!plan.root.enter()) return Step::Mount;
  if (chdir(plan.launch.work_dir.c_str()) != 0) return Step::Enter;
  for (const Descriptor& member_file : plan.cgroup) {
    if (!write_all(member_file, "0")) return Step::JoinCgroup;
  }
  if (const std::string& network = plan.launch.network_namespace;
      !network.empty() && setns(open(network.c_str(), O_RDONLY | O_CLOEXEC), CLONE_NEWNET) != 0)
    return Step::JoinNetwork;
  if (plan.account && !switch_to(*plan.account)) return Step::SwitchUser;
  for (const std::string& volume : plan.launch.volumes) {
    if (access(volume.c_str(), X_OK) != 0) return Step::ReachVolumes;
  }
  // Made as the pod's user, since an earlier run may have left links here. A directory that exists is no error.
  for (const std::string& directory : plan.launch.directories) {
    if (mkdir(directory.c_str(), 0700) != 0 && is_fault_of_node(errno)) return Step::MakeDirectories;
  }
  // After the switch of user, which would clear it.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != plan.parent) return Step::Prepare;
  environ = plan.environment.data();  // So that the pod's own PATH finds the command.
  execvp(plan.arguments.front(), plan.arguments.data());
  return Step::Execute;
}

tl::unexpected<Error> describe_failure(const SpawnFailure& failure, const Launch& launch) {
  const std::string command = quote(launch.written_program);
  errno = failure.error;
  switch (failure.step) {
    case Step::Enter: return cannot("enter", launch.work_dir);
    case Step::JoinCgroup: return cannot("set the limits of", command);
    case Step::JoinNetwork:
      return cannot("join", "its pod's network (that needs root; or give the task network_mode: host)");
    case Step::MountHosts: return cannot("mount", "its /etc/hosts (an agent with --names off does not)");
    case Step::Mount: return cannot("mount", "its volumes (own_mounts needs root)");
    case Step::SwitchUser: return cannot("run as", quote(launch.user));
    case Step::ReachVolumes:
      return cannot("reach the volumes of",
                    command + " (its user must be able to enter every directory above the agent's --data-dir)");
    case Step::MakeDirectories: return cannot("make its directories in", launch.work_dir);
    default: return cannot("start", command);
  }
}

tl::unexpected<Error> explain(const SpawnFailure& failure, const Launch& launch) {
  tl::unexpected<Error> error = describe_failure(failure, launch);
  if (failure.step != Step::Prepare && failure.step != Step::JoinCgroup && !is_fault_of_node(failure.error))
    error.value().code = ErrorCode::Invalid;
  return error;
}

std::vector<std::string> assignments_of(const std::map<std::string, std::string>& env) {
  std::vector<std::string> assignments;
  assignments.reserve(env.size());
  for (const auto& [name, value] : env) assignments.push_back(fmt::format("{}={}", name, value));
  return assignments;
}

}  // namespace

Result<pid_t> spawn(const Launch& launch, Stdio stdio, const Cgroup& cgroup) {
  if (launch.command.empty()) return invalid("it has no command");
  const auto account = account_for(launch.user);
  if (!account) return propagate(account);
  const auto member_files = cgroup.open_member_files();
  if (!member_files) return propagate(member_files);
  const fs::path stage = fs::path(launch.work_dir).parent_path() / "root";
  const auto root = (launch.mounts.empty() ? Result<>() : make_directory(stage)).and_then([&] {
    return PrivateRoot::plan(launch.mounts, stage);
  });
  if (!root) return propagate(root);
  const std::vector<std::string> environment = assignments_of(launch.env);
  SpawnPlan plan{launch, *account, *member_files, *root, pointers_to(launch.command), pointers_to(environment),
                 stdio,  getpid()};

  // A successful exec closes the pipe with nothing in it.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return explain({Step::Prepare, errno}, launch);
  const Descriptor from_child(ends[0]);
  Descriptor to_parent(ends[1]);
  const pid_t child = fork();
  if (child < 0) return explain({Step::Prepare, errno}, launch);
  if (child == 0) {
    const SpawnFailure failure{exec_program(plan), errno};
    _exit(write(to_parent.get(), &failure, sizeof failure) < 0 ? 2 : 1);
  }
  to_parent = Descriptor();
  SpawnFailure failure{};
  if (TEMP_FAILURE_RETRY(read(from_child.get(), &failure, sizeof failure)) <= 0) return child;
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return explain(failure, launch);
}

}  // namespace berth::agent
