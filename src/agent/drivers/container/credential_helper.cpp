#include "agent/drivers/container/credential_helper.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "agent/drivers/exit_status.h"
#include "model/text.h"
#include "os/spawn.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr Duration kHelperPatience = 30s;
constexpr std::size_t kLongestComplaint = 200;

/// The agent's own, where a cloud's helper finds its settings, but without the join token.
std::vector<std::string> helper_environment(const fs::path& home) {
  std::vector<std::string> variables{"HOME=" + home.string()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("BERTH_") && !variable.starts_with("HOME=")) variables.emplace_back(variable);
  }
  return variables;
}

Descriptor memory_file() { return Descriptor(memfd_create("helper", MFD_CLOEXEC)); }

std::string text_in(const Descriptor& file) { return std::string(trim(read_file(path_of(file)).value_or(""))); }

}  // namespace

CredentialHelper::CredentialHelper(net::Loop& loop, const std::string& program, const std::string& server,
                                   const fs::path& home, Done done)
    : program_(program), done_(std::move(done)), output_(memory_file()), errors_(memory_file()), timer_(loop) {
  if (const Result<> started = start(server, home); !started) {
    timer_.set({}, [this, started] { std::exchange(done_, nullptr)(propagate(started)); });
    return;
  }
  watch_.emplace(loop, exited_.get(), [this] { on_exit(); });
  timer_.set(kHelperPatience, [this] {
    watch_.reset();
    end();
    std::exchange(done_, nullptr)(invalid("{} gave no answer in {}", printable(program_), spell(kHelperPatience)));
  });
}

Result<> CredentialHelper::start(const std::string& server, const fs::path& home) {
  if (program_.find('/') != std::string::npos) return invalid("{} is not a program's name", quote(program_));
  const Descriptor input = memory_file();
  if (!input || !output_ || !errors_ || !write_all(input, server) || lseek(input.get(), 0, SEEK_SET) != 0)
    return cannot("start", printable(program_));
  const Result<pid_t> process = start_program(
      {program_, {program_, "get"}, helper_environment(home), {input.get(), output_.get(), errors_.get()}});
  if (!process) return propagate(process);
  process_ = *process;
  exited_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, process_, 0)));
  return exited_ ? Result<>() : cannot("watch", printable(program_));
}

void CredentialHelper::on_exit() {
  timer_.cancel();
  const Ending ending = ending_of(end());
  const std::string output = text_in(output_);
  if (ending.outcome == Outcome::Succeeded) return std::exchange(done_, nullptr)(output);
  // Helpers complain on standard output. Anything there that looks like a login is not shown.
  const std::string complaint = output.empty() || output.find('{') != std::string::npos ? text_in(errors_) : output;
  std::exchange(done_, nullptr)(invalid("{} {}{}{}", printable(program_), ending.reason, complaint.empty() ? "" : ": ",
                                        printable(complaint.substr(0, kLongestComplaint))));
}

int CredentialHelper::end() {
  int status = 0;
  if (const pid_t process = std::exchange(process_, 0)) {
    kill(-process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
  }
  return status;
}

}  // namespace berth::agent
