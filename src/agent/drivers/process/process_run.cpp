#include "agent/drivers/process/process_run.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "agent/clock.h"
#include "agent/drivers/process/shim.h"
#include "agent/drivers/process/shim_search.h"
#include "agent/records.h"
#include "model/signals.h"
#include "model/text.h"

namespace berth::agent {
namespace {

constexpr Duration kOrphanPoll = 20ms;
constexpr Duration kKillPoll = 200ms;
constexpr Duration kShimRetry = 1s;
/// How long past the grace a shim has to end the run by itself.
constexpr Duration kShimPatience = 1s;

}  // namespace

ProcessRun::ProcessRun(net::Loop& loop, fs::path dir, Duration stop_grace, bool adopted, OnEnd on_end)
    : loop_(loop),
      dir_(std::move(dir)),
      stop_grace_(stop_grace),
      adopted_(adopted),
      on_end_(std::move(on_end)),
      timer_(loop) {
  find_shim();
}

void ProcessRun::stop() {
  if (!std::exchange(stopping_, true) && control_pipe_) ask_shim_to_stop();
}

void ProcessRun::send(const std::string& signal) {
  const auto program = static_cast<pid_t>(to_integer(trim(read_file(dir_ / shim::kPidFile).value_or(""))).value_or(0));
  const std::optional<int> number = signal_named(signal);
  // The id is the program's only while it is in its shim's session.
  if (control_pipe_ && program > 0 && number && getsid(program) == live_shim()) kill(program, *number);
}

Consumption ProcessRun::measure(const ProcessTable& processes) {
  if (!control_pipe_) return {};
  const auto shim = processes.all().find(shim_ != 0 ? shim_ : live_shim());
  if (shim == processes.all().end()) return {};
  const std::vector<Process> members = processes.descendants(shim_);
  count_traffic(members, processes.tcp_traffic());
  Consumption consumption{shim->second.cpu_time, memory_of(members), sockets_.total()};
  for (const Process& member : members) consumption.cpu_time += member.cpu_time;
  return consumption;
}

int ProcessRun::memory_kills() const { return std::max(final_memory_kills_, cgroup_.memory_kills()); }

void ProcessRun::count_traffic(const std::vector<Process>& members, const SocketTraffic& traffic) {
  if (traffic.empty()) return;
  std::set<std::uint64_t> held;
  for (const Process& member : members) held.merge(sockets_of(member.pid));
  sockets_.update(held, traffic);
}

void ProcessRun::find_shim() {
  control_pipe_ = open_control_pipe(dir_);
  int error = errno;
  if (!control_pipe_ && error == ENOENT) {
    if (const pid_t shim = shims_without_fifo(dir_.parent_path())[dir_]) {
      control_pipe_ = open_control_pipe_of(shim);
      error = errno;
    }
  }
  if (control_pipe_) {
    watch_.emplace(loop_, control_pipe_.get(), [this] { on_shim_gone(/*just_now=*/true); });
    if (stopping_) ask_shim_to_stop();
  } else if (error == ENXIO || error == ENOENT) {
    timer_.set({}, [this] { on_shim_gone(/*just_now=*/!adopted_); });
  } else {  // Running out of descriptors says nothing about the shim.
    timer_.set(kShimRetry, [this] { find_shim(); });
  }
}

pid_t ProcessRun::live_shim() {
  const pid_t found = shim_reading(control_pipe_, shim_ != 0 ? shim_ : recorded_shim(dir_));
  if (found != 0) shim_ = found;
  return found;
}

void ProcessRun::ask_shim_to_stop() {
  // Opening it for reading too rules out SIGPIPE. If the shim has exited, the byte is simply never read.
  if (!write_all(open_file(path_of(control_pipe_), O_RDWR | O_NONBLOCK), "s"))
    return timer_.set(kShimRetry, [this] { ask_shim_to_stop(); });
  if (const pid_t shim = live_shim()) kill(shim, SIGCONT);
  timer_.set(stop_grace_ + kShimPatience, [this] { kill_run(); });
}

void ProcessRun::kill_run() {
  timer_.set(kKillPoll, [this] { kill_run(); });
  const pid_t shim = live_shim();
  if (shim == 0) return;
  // The shim dies last, because while it lives every process of the pod is its descendant.
  bool any_alive = false;
  for (const Process& process : ProcessTable().descendants(shim)) {
    if (kill(process.pid, SIGKILL) == 0 && !process.zombie) any_alive = true;
  }
  if (!any_alive) kill(shim, SIGKILL);
}

void ProcessRun::on_shim_gone(bool just_now) {
  timer_.cancel();
  watch_.reset();
  control_pipe_ = Descriptor();
  if (const auto ending = load<Ending>(dir_ / shim::kEndingFile)) return finish(*ending);
  clear_orphans({dir_, shim_ != 0 ? shim_ : recorded_shim(dir_), just_now});
}

void ProcessRun::clear_orphans(const OrphanSearch& search) {
  if (kill_orphans(search)) return timer_.set(kOrphanPoll, [this, search] { clear_orphans(search); });
  unlink((dir_ / shim::kPidFile).c_str());
  unlink((dir_ / shim::kShimPidFile).c_str());
  finish(search.shim_just_died ? Ending{Outcome::Failed, "its shim died", now()}
                               : Ending{Outcome::Lost, "its process was gone", now()});
}

void ProcessRun::finish(const Ending& ending) {
  final_memory_kills_ = memory_kills();
  if (!cgroup_.remove()) return timer_.set(kOrphanPoll, [this, ending] { finish(ending); });
  Ending told = ending;
  // The shim of a run that was moved to another cgroup still looks for kills in the first.
  if (final_memory_kills_ > 0 && told.reason == "killed by SIGKILL") told.reason = "killed for using too much memory";
  std::exchange(on_end_, nullptr)(told);
}

}  // namespace berth::agent
