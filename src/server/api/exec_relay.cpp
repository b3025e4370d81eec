#include "server/api/exec_relay.h"

#include "control/requests/lookup.h"
#include "formats/base64.h"
#include "formats/codec/codec.h"
#include "model/limits.h"
#include "model/text.h"
#include "server/api/auditing.h"

namespace berth {
namespace {

/// Their windows together stay well below what an agent's connection may have queued.
constexpr std::ptrdiff_t kMostExecsOnANode = 32;
constexpr std::size_t kMostExecs = 1000;
constexpr std::size_t kMostHeldMessages = 4096;
constexpr Duration kRevocationCheck = 1s;
constexpr const char* kTokenEnded = "the token has been revoked, or has expired";

}  // namespace

Result<> ExecRelay::serve(const std::shared_ptr<net::Exchange>& exchange, const Call& call) {
  if (!exchange->wants_web_socket()) return invalid("this route is a WebSocket; `berth exec` speaks it");
  if (sessions_.size() >= kMostExecs)
    return fail(ErrorCode::Unavailable, "the server is at its limit of 1,000 commands being run at once");
  const std::uint64_t id = ++last_id_;
  Session& session = sessions_[id] = {.request = call.request, .pod = call.arguments[0], .audit = call.audit.value()};
  session.client = exchange->upgrade({[this, id](const std::string& text) { from_client(id, text); },
                                      [this, id](const std::string& /*cause*/) { end(id, ""); }, limits::kMebibyte});
  if (sessions_.size() == 1) timer_.set(kRevocationCheck, [this] { end_revoked(); });
  return {};
}

void ExecRelay::from_client(std::uint64_t id, const std::string& text) {
  Session& session = sessions_.at(id);
  Result<ExecMessage> message = decode<ExecMessage>(text);
  if (!message) return end(id, "cannot read the message: " + message.error().message);
  if (message->start.has_value() != session.node.empty())
    return end(id, "the first message, and no other, must have start");
  session.in_flight += from_base64(message->input).size();
  if (session.in_flight > kExecWindow || (session.held && session.held->size() >= kMostHeldMessages))
    return end(id, "more input was sent than the limit of 256 KiB that may wait to be taken");
  ExecMessage passed{.id = id,
                     .start = std::move(message->start),
                     .input = std::move(message->input),
                     .input_closed = message->input_closed,
                     .rows = message->rows,
                     .columns = message->columns,
                     .taken = message->taken};
  if (const Result<> started = passed.start ? start(id, passed) : Result<>(); !started) {
    audit_failure(committer_, session.audit, started.error());
    return end(id, started.error().message);
  }
  if (session.held) return session.held->push_back(std::move(passed));
  agents_.send(session.node, {.exec = std::move(passed)});
}

Result<> ExecRelay::start(std::uint64_t id, ExecMessage& message) {
  Session& session = sessions_.at(id);
  Cluster& cluster = committer_.cluster();
  const ExecRequest& request = *message.start;
  const auto has_nul = [](const std::string& word) { return word.find('\0') != std::string::npos; };
  if (request.command.empty() || request.command.front().empty() || std::ranges::any_of(request.command, has_nul))
    return invalid("start.command must name a program, and hold no NUL");
  const Bearer bearer = keyring_.identify(session.request);
  if (bearer.access == Access::None) return fail(ErrorCode::Unauthorized, "{}", kTokenEnded);
  const Result<const Pod*> found = require_pod(cluster, session.pod, bearer.project);
  if (!found) return propagate(found);
  const Pod& pod = **found;
  if (auto allowed = PolicyCheck{cluster, vault_, bearer}.of_deployment(cluster.deployment(pod.deployment)); !allowed)
    return allowed;
  if (!pod.active()) return invalid("{} is {}, so nothing can be run in it", pod.name(), name_of(pod.state));
  if (auto known = require_task(cluster, pod, request.task); !known) return known;
  if (cluster.node(pod.node).record.reported.agent_level == 0)
    return invalid("the agent of {} is too old to run a command; upgrade it", pod.node);
  if (std::ranges::count(sessions_, pod.node, [](const auto& other) { return other.second.node; }) >= kMostExecsOnANode)
    return invalid("{} is at its limit of {} commands being run at once", pod.node, kMostExecsOnANode);
  session.node = pod.node;
  message.pod = pod.id;
  const OnBehalfOf acting(cluster, bearer);
  // Anyone who may read sees events, and arguments may hold a secret.
  cluster.note(EventType::PodExec, pod,
               fmt::format("the token {} ran {} with {}{}", quote(bearer.token == "admin" ? bearer.token : bearer.name),
                           quote(request.command.front()), counted(std::ssize(request.command) - 1, "argument"),
                           request.task.empty() ? "" : ", in the task " + request.task));
  describe_change(session.audit, std::span(cluster.notifications().events).last(1));
  committer_.audit().add(session.audit);
  committer_.commit_later([this, id, alive = std::weak_ptr(alive_)](const Result<>& stored) {
    if (!alive.expired() && sessions_.contains(id)) on_event_stored(id, stored);
  });
  return {};
}

void ExecRelay::on_event_stored(std::uint64_t id, const Result<>& stored) {
  if (!stored) return end(id, stored.error().message);
  Session& session = sessions_.at(id);
  std::vector<ExecMessage> held = std::exchange(session.held, std::nullopt).value();
  for (ExecMessage& message : held) {
    if (!agents_.send(session.node, {.exec = std::move(message)}))
      return end(id, fmt::format("the agent of {} is not connected", session.node));
  }
}

void ExecRelay::take(const std::string& node, ExecMessage message) {
  const auto found = sessions_.find(std::exchange(message.id, 0));
  if (found == sessions_.end() || found->second.node != node) return;
  Session& session = found->second;
  session.in_flight -= std::min(session.in_flight, message.taken);
  session.client->send(encode(message));
  if (message.status || !message.error.empty()) end(found->first, "");
}

void ExecRelay::on_hang_up(const std::string& node) {
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    const auto& [id, session] = *next++;
    if (!node.empty() && session.node == node)
      end(id, fmt::format("the connection to the agent of {} has ended", node));
  }
}

void ExecRelay::end_revoked() {
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    const auto& [id, session] = *next++;
    if (keyring_.identify(session.request).access == Access::None) end(id, kTokenEnded);
  }
  if (!sessions_.empty()) timer_.set(kRevocationCheck, [this] { end_revoked(); });
}

void ExecRelay::end(std::uint64_t id, const std::string& error) {
  const auto ended = sessions_.extract(id);
  const Session& session = ended.mapped();
  if (!error.empty()) session.client->send(encode(ExecMessage{.error = error}));
  session.client->close();
  if (!session.held) agents_.send(session.node, {.exec = ExecMessage{.id = id, .abandoned = true}});
}

}  // namespace berth
