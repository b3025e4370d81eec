#include "agent/artifacts/git_command.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "model/text.h"
#include "os/descriptor.h"
#include "os/spawn.h"
#include "os/system_error.h"
#include "os/tree.h"

namespace berth::agent {
namespace {

constexpr int kChecksPerGitMeasure = 10;

/// Git's own words repeat the URL, so a message has only the cause that they are recognised as.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> kGitCauses{
    {{"could not resolve", "its host has no address"},
     {"unable to look up", "its host has no address"},
     {"connection refused", "its server refused the connection"},
     {"failed to connect", "its server cannot be reached"},
     {"host key verification failed", "the node does not know its server's SSH key"},
     {"certificate", "its server's certificate is not trusted"},
     {"authentication failed", "its server refused the login"},
     {"permission denied", "its server refused the login"},
     {"returned error: 403", "its server refused the login"},
     {"terminal prompts disabled", "its server asks for a login"},
     {"returned error: 30", "it redirects, which is not followed with headers or a login"},
     {"' not allowed", "only https, http, ssh and git URLs are allowed"},
     {"' not found", "there is no such repository"},
     {"not exported", "there is no such repository"},
     {"does not appear to be a git repository", "there is no such repository"}}};

Result<std::string> cause_in_git_log(const Descriptor& log) {
  constexpr off_t kTailSize = 4096;
  std::string tail(kTailSize, ' ');
  const off_t start = std::max<off_t>(0, lseek(log.get(), 0, SEEK_END) - kTailSize);
  if (pread(log.get(), tail.data(), tail.size(), start) < 0) return cannot("read", "git's output");
  tail = lower(tail);
  for (const std::string& line : split(tail, '\n')) {
    if (!line.starts_with("remote:") && line.ends_with("no space left on device"))
      return fail(ErrorCode::Unavailable, "the node's disk is full");
  }
  for (const auto& [words, cause] : kGitCauses)
    if (tail.find(words) != std::string::npos) return std::string(cause);
  return "git failed";
}

}  // namespace

GitCommand::GitCommand(fs::path scratch, FetchControl& control)
    : scratch_(std::move(scratch)),
      control_(control),
      environment_{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
                   "GIT_ALLOW_PROTOCOL=https:http:ssh:git"} {
  for (const char* name : {"PATH", "HOME", "SSH_AUTH_SOCK", "SSL_CERT_FILE", "SSL_CERT_DIR"})
    if (const char* value = std::getenv(name)) environment_.push_back(fmt::format("{}={}", name, value));
  configure("core.hooksPath", "/dev/null");
}

void GitCommand::configure(std::string_view key, std::string_view value) {
  environment_.push_back(fmt::format("GIT_CONFIG_KEY_{}={}", settings_, key));
  environment_.push_back(fmt::format("GIT_CONFIG_VALUE_{}={}", settings_++, value));
}

Result<std::string> GitCommand::run(std::vector<std::string> arguments) {
  const Descriptor log = open_file(scratch_ / "log", O_RDWR | O_CREAT | O_TRUNC);
  if (!log) return cannot("write", "git's output");
  arguments.insert(arguments.begin(), {"git", "-C", scratch_.native()});
  Program program{"git", std::move(arguments), environment_, {-1, -1, log.get()}};
  program.environment.push_back(fmt::format("GIT_CONFIG_COUNT={}", settings_));
  const Result<pid_t> process = start_program(program);
  if (!process) return propagate(process);

  const Result<> exited = await_exit(*process);
  kill(-*process, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(*process, &status, 0));
  if (!exited) return propagate(exited);
  if (const Result<> allowed = measure(); !allowed) return propagate(allowed);
  return status == 0 ? std::string() : cause_in_git_log(log);
}

Result<> GitCommand::await_exit(pid_t process) {
  const Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, process, 0)));
  if (!handle) return cannot("watch", "git");
  pollfd exited{handle.get(), POLLIN, 0};
  for (int checks = 1; poll(&exited, 1, FetchControl::kCheckEvery.count()) <= 0; ++checks) {
    if (Result<> allowed = checks % kChecksPerGitMeasure == 0 ? measure() : control_.check(); !allowed) return allowed;
  }
  return {};
}

Result<> GitCommand::measure() {
  const auto size_of = [](const fs::path& tree) {
    std::pair<Bytes, std::int64_t> found;
    walk_tree(tree, {.on_entry = [&](int, const char*, const struct stat& status) {
                found.first.value += status.st_size;
                ++found.second;
              }});
    return found;
  };
  // The log counts as downloaded, since the server can write to it.
  const Bytes all = size_of(scratch_).first;
  const auto [checked_out, entries] = size_of(scratch_ / kWorkTree);
  if (std::exchange(last_size_, all) != all) control_.advance("cloning", all);
  if (Result<> allowed = control_.check_downloaded({all.value - checked_out.value}); !allowed) return allowed;
  if (Result<> allowed = control_.check_unpacked(checked_out, entries - 1); !allowed) return allowed;
  return control_.check();
}

}  // namespace berth::agent
