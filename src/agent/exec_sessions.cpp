#include "agent/exec_sessions.h"

#include "formats/base64.h"

namespace berth::agent {

void ExecSessions::take(const ExecMessage& message) {
  if (message.start) {
    if (const Result<> started = start(message.id, message.pod, *message.start); !started)
      return send_({.id = message.id, .error = started.error().message});
  }
  if (message.abandoned) sessions_.erase(message.id);
  const auto found = sessions_.find(message.id);
  if (found == sessions_.end()) return;
  Session& session = found->second;
  if (message.rows > 0) session.command->resize(message.rows, message.columns);
  if (!message.input.empty()) session.command->write(from_base64(message.input));
  if (message.input_closed) session.command->close_input();
  session.in_flight -= std::min(session.in_flight, message.taken);
  if (message.taken > 0) session.command->set_paused(session.in_flight >= kExecWindow);
}

Result<> ExecSessions::start(std::uint64_t id, PodId pod, const ExecRequest& request) {
  const auto main = node_.pods().find(pod);
  const PodRunner* runner = main == node_.pods().end() ? nullptr : main->second.get();
  if (runner != nullptr && !request.task.empty()) runner = node_.find(runner->order().name + '.' + request.task);
  if (runner == nullptr || request.command.empty()) return invalid("the pod has not started on its node");
  const auto on_end = [this, id](const Result<int>& status) {
    send_(status ? ExecMessage{.id = id, .status = *status} : ExecMessage{.id = id, .error = status.error().message});
    sessions_.erase(id);
  };
  return runner
      ->attach_command(
          request.command, request.tty,
          {.on_output = [this, id](std::string_view bytes) { send_output(id, &ExecMessage::output, bytes); },
           .on_errors = [this, id](std::string_view bytes) { send_output(id, &ExecMessage::errors, bytes); },
           .on_input_taken = [this, id](std::size_t bytes) { send_({.id = id, .taken = bytes}); },
           .on_end = on_end})
      .map([&](std::unique_ptr<AttachedCommand> command) { sessions_[id] = {std::move(command)}; });
}

void ExecSessions::send_output(std::uint64_t id, std::string ExecMessage::*stream, std::string_view bytes) {
  if (bytes.empty()) return;
  ExecMessage message{.id = id};
  message.*stream = to_base64(bytes);
  send_(std::move(message));
  Session& session = sessions_.at(id);
  session.in_flight += bytes.size();
  if (session.in_flight >= kExecWindow) session.command->set_paused(true);
}

}  // namespace berth::agent
