#include "server/agents/sessions.h"

#include <spdlog/spdlog.h>

#include "control/nodes/agents.h"
#include "control/nodes/recovery.h"
#include "control/settle.h"
#include "formats/codec/codec.h"
#include "model/limits.h"
#include "model/references.h"
#include "server/agents/agent_checks.h"

namespace berth {
namespace {

constexpr Duration kHelloTimeout = 30s;

void describe_node(const Node& node, Assignment& assignment) {
  for (PodOrder& order : assignment.run) {
    if (!order.pod->expand) continue;
    order.node = node.machine().all_labels();
    order.node[std::string(kNodeAddress)] = node.reported.address;
  }
}

}  // namespace

void Sessions::accept(net::Exchange& exchange, Caller caller) {
  const Id id = ++last_id_;

  Session& session = sessions_[id] = {
      .socket = exchange.upgrade({[this, id](const std::string& text) { take(id, text); },
                                  [this, id](const std::string& /*cause*/) { hang_up(id); }, limits::kRequestBytes}),
      .caller = std::move(caller),
      .deadline = std::make_unique<net::Timer>(loop_)};
  session.deadline->set(kHelloTimeout, [this, id] { hang_up(id); });
}

void Sessions::take(Id id, const std::string& text) {
  const auto session = sessions_.find(id);
  if (session == sessions_.end()) return;
  // While another server may lead, messages go unanswered, so that the agent soon looks for that server. If this one
  // still leads, the next heartbeat makes up for the lost message.
  if (!committer_.is_current()) return session->second.node.empty() ? hang_up(id) : void();
  auto message = decode<FromAgent>(text);
  if (const auto sound = message.and_then(check_message); !sound) {
    return hang_up(id, FromServer{.refused = "the server cannot take the agent's message: " + sound.error().message});
  }
  if (session->second.node.empty()) return message->hello ? admit(id, std::move(*message->hello)) : hang_up(id);
  if (message->log) return on_log_(session->second.node, std::move(*message->log));

  Cluster& cluster = committer_.cluster();
  const NodeEntry* node = cluster.find_node(session->second.node);
  if (node == nullptr) return;  // It is being removed, and is told so after the commit.
  if (message->heartbeat && term_ != 0) session->second.socket->send(encode(FromServer{}));
  if (message->report) on_report(cluster, *node, *message->report);
  if (message->heartbeat && on_heartbeat(cluster, *node, *message->heartbeat)) cluster.queue_assignment(*node);
  if (message->report || cluster.changed() || !cluster.notifications().nodes.empty() || wants_settling(cluster))
    committer_.commit_later();
}

void Sessions::admit(Id id, Hello hello) {
  Session& session = sessions_.at(id);
  Cluster& cluster = committer_.cluster();
  const std::string& name = hello.machine.name;
  if (!session.caller.agent.empty() &&
      (hello.agent != session.caller.agent || cluster.tables().nodes.node_of_agent(hello.agent) == nullptr))
    return hang_up(id, FromServer{.refused = "a new node needs the join token"});
  if (needs_orders(cluster, hello)) return session.socket->send(encode(FromServer{.wants_orders = true}));
  if (hello.machine.address.empty()) hello.machine.address = session.caller.address;
  if (const auto admitted = on_hello(cluster, hello, session.caller.role); !admitted) {
    spdlog::debug("refused {}: {}", name, admitted.error().message);
    return hang_up(id, FromServer{.refused = admitted.error().message});
  }
  if (const auto earlier = by_node_.find(name); earlier != by_node_.end()) hang_up(earlier->second);
  by_node_[name] = id;
  session.node = name;
  session.deadline.reset();
  committer_.commit_later([this, id, alive = std::weak_ptr(alive_)](const Result<>& stored) {
    if (!stored && !alive.expired()) hang_up(id);
  });
}

void Sessions::send_assignments(const std::set<std::string>& nodes) {
  Cluster& cluster = committer_.cluster();
  for (const std::string& name : nodes) {
    const auto session = by_node_.find(name);
    if (session == by_node_.end()) continue;
    const NodeEntry* node = cluster.find_node(name);
    if (node == nullptr) {
      hang_up(session->second, FromServer{.removed = true});
    } else if (node->record.status == NodeStatus::Dead) {
      hang_up(session->second);
    } else {
      FromServer message{assignment_for(cluster, *node)};
      message.assignment->term = term_;
      vault_.fill(cluster, *message.assignment);
      describe_node(node->record, *message.assignment);
      send(name, message);
    }
  }
}

bool Sessions::send(const std::string& node, const FromServer& message) {
  const auto session = by_node_.find(node);
  if (session != by_node_.end()) sessions_.at(session->second).socket->send(encode(message));
  return session != by_node_.end();
}

void Sessions::hang_up(Id id, const std::optional<FromServer>& farewell) {
  const auto session = sessions_.extract(id);
  if (session.empty()) return;
  by_node_.erase(session.mapped().node);
  if (farewell) session.mapped().socket->send(encode(*farewell));
  session.mapped().socket->close();
}

}  // namespace berth
