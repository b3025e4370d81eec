#include "agent/drivers/process/attached_process.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "agent/drivers/process/check_command.h"
#include "agent/drivers/streams.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

/// The two ends of a command's output, errors and input, in that order. A terminal has no errors of its own.
struct Channels {
  std::array<Descriptor, 3> ours{Descriptor(), Descriptor(), Descriptor()};
  std::array<Descriptor, 3> theirs{Descriptor(), Descriptor(), Descriptor()};
};

Result<Channels> open_pipes() {
  Channels channels;
  for (std::size_t i = 0; i < channels.ours.size(); ++i) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return cannot("make", "a pipe");
    const bool is_input = i + 1 == channels.ours.size();
    channels.ours[i] = Descriptor(ends[is_input ? 1 : 0]);
    channels.theirs[i] = Descriptor(ends[is_input ? 0 : 1]);
  }
  return channels;
}

Result<Channels> open_terminal() {
  const Descriptor ours = open_file("/dev/ptmx", O_RDWR | O_NOCTTY);
  if (!ours || unlockpt(ours.get()) != 0) return cannot("open", "a terminal");
  const Descriptor theirs(ioctl(ours.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  Channels channels{{duplicate(ours), Descriptor(), duplicate(ours)},
                    {duplicate(theirs), duplicate(theirs), duplicate(theirs)}};
  if (!channels.ours[0] || !channels.ours[2] || !channels.theirs[2]) return cannot("open", "a terminal");
  return channels;
}

class AttachedProcess final : public AttachedCommand {
 public:
  AttachedProcess(net::Loop& loop, std::array<Descriptor, 3> ends, bool tty, Events events)
      : events_(std::move(events)),
        terminal_(tty ? duplicate(ends[0]) : Descriptor()),
        output_(loop, std::move(ends[0]), events_.on_output, [this] { finish_if_over(); }),
        input_(loop, std::move(ends[2]), events_.on_input_taken) {
    if (!tty) errors_.emplace(loop, std::move(ends[1]), events_.on_errors, [this] { finish_if_over(); });
  }

  void watch(std::unique_ptr<net::Pending> command) { command_ = std::move(command); }
  void on_ended(const Ending& ending) {
    ending_ = ending;
    finish_if_over();
  }

  void write(std::string_view input) override { input_.write(input); }
  void close_input() override { terminal_ ? input_.write(kEndOfInput) : input_.close(); }
  void resize(int rows, int columns) override {
    const winsize size{static_cast<std::uint16_t>(rows), static_cast<std::uint16_t>(columns)};
    if (terminal_) ioctl(terminal_.get(), TIOCSWINSZ, &size);
  }
  void set_paused(bool paused) override {
    output_.set_paused(paused);
    if (errors_) errors_->set_paused(paused);
  }

 private:
  void finish_if_over() {
    if (!ending_ || !output_.has_ended() || (errors_ && !errors_->has_ended())) return;
    const bool ran = ending_->outcome == Outcome::Succeeded || ending_->status != 0;
    std::exchange(events_.on_end, nullptr)(ran ? Result<int>(ending_->status) : invalid("{}", ending_->reason));
  }

  Events events_;
  Descriptor terminal_;
  StreamReader output_;
  std::optional<StreamReader> errors_;
  StreamWriter input_;
  std::unique_ptr<net::Pending> command_;
  std::optional<Ending> ending_;
};

}  // namespace

Result<std::unique_ptr<AttachedCommand>> attach_process(net::Loop& loop, ShimLauncher& launcher, const fs::path& dir,
                                                        const Launch& launch, bool tty,
                                                        AttachedCommand::Events events) {
  Result<Channels> channels = tty ? open_terminal() : open_pipes();
  if (!channels) return propagate(channels);
  auto process = std::make_unique<AttachedProcess>(loop, std::move(channels->ours), tty, std::move(events));
  auto command = start_command(loop, launcher, launch,
                               [process = process.get()](const Ending& ending) { process->on_ended(ending); },
                               {dir, Descriptor(), Descriptor(), std::move(channels->theirs)});
  if (!command) return propagate(command);
  process->watch(std::move(*command));
  return process;
}

}  // namespace berth::agent
