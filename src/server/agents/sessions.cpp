#include "server/agents/sessions.h"

#include <spdlog/spdlog.h>

#include "control/nodes/agents.h"
#include "control/nodes/overflow.h"
#include "control/nodes/recovery.h"
#include "control/settle.h"
#include "formats/codec/codec.h"
#include "formats/codec/packed_orders.h"
#include "model/limits.h"
#include "model/text.h"
#include "server/agents/agent_checks.h"

namespace berth {
namespace {

constexpr Duration kHelloTimeout = 30s;
/// How long a connection has to show that it is still there, when another claims its node.
constexpr Duration kProbeTimeout = 3s;
/// Agents of every release answer a query for logs at once, even through another server. No reader's query has this id.
constexpr std::uint64_t kProbeId = 0;
/// After a list this large, an agent is sent no other until it has answered. Nor is any agent sent one while so many
/// bytes of them are unanswered, which bounds the memory that they take.
constexpr std::size_t kLargeListBytes = 256 << 10;
constexpr std::size_t kMostUnansweredBytes = 128 * limits::kMebibyte;
/// The lists of a commit that changes no more than this many go ahead of those that wait.
constexpr std::size_t kFewNodes = 16;
/// The report on a pod that was kept seldom changes anything.
constexpr std::size_t kKeptPodsAsCostlyAsOne = 8;

/// How every release's agent begins a heartbeat. One that begins so is acknowledged before it is read.
constexpr std::string_view kHeartbeatOpening = R"({"heartbeat":)";

Result<FromAgent> read_message(const std::string& text) {
  auto message = decode<FromAgent>(text);
  if (!message) return message;
  const bool has_orders = message->hello && message->hello->orders;
  return (has_orders ? unpack_templates(*message->hello->orders) : Result<>())
      .and_then([&] { return check_message(*message); })
      .map([&] { return std::move(*message); });
}

AgentHoldings holdings_of(const Hello& hello) {
  AgentHoldings holdings{.takes_packed = hello.templates.has_value(),
                         .takes_kept = hello.templates && hello.takes_kept};
  if (hello.templates) {
    holdings.pods = *hello.templates;
  } else {
    std::ranges::transform(hello.report.pods, std::back_inserter(holdings.pods), &PodStatus::id);
  }
  std::ranges::sort(holdings.pods);
  return holdings;
}

}  // namespace

void Sessions::accept(net::Exchange& exchange, Caller caller) {
  const Id id = ++last_id_;

  Session& session = sessions_[id] = {
      .socket = exchange.upgrade({[this, id](const std::string& text) { take(id, text); },
                                  [this, id](const std::string& /*cause*/) { hang_up(id); }, kMessageBytes,
                                  kHeartbeatOpening, [this, id] { acknowledge_heartbeat(id); }}),
      .caller = std::move(caller),
      .deadline = std::make_unique<net::Timer>(loop_)};
  session.deadline->set(kHelloTimeout, [this, id] { hang_up(id); });
}

void Sessions::take(Id id, const std::string& text) {
  const auto found = sessions_.find(id);
  if (found == sessions_.end()) return;
  Session& session = found->second;
  // While another server may lead, messages go unanswered, so that the agent soon looks for that server. If this one
  // still leads, the next heartbeat makes up for the lost message.
  if (!committer_.is_current()) return session.node.empty() ? hang_up(id) : mark_answered(session);
  auto message = read_message(text);
  if (!message) {
    return hang_up(id, FromServer{.refused = "the server cannot take the agent's message: " + message.error().message});
  }
  if (session.node.empty()) return message->hello ? admit(id, std::move(*message->hello)) : hang_up(id);
  if (message->heartbeat && !text.starts_with(kHeartbeatOpening)) acknowledge_heartbeat(id);
  if (message->wants) return inputs_.set_wants(session.node, std::move(*message->wants));
  if (message->names_applied) return names_.on_applied(session.node, *message->names_applied);
  if (message->exec) return relays_.on_exec(session.node, std::move(*message->exec));
  if (!message->log) return apply(session, std::move(*message));
  message->log->id == kProbeId ? refuse_rivals(session) : relays_.on_log(session.node, std::move(*message->log));
}

void Sessions::acknowledge_heartbeat(Id id) {
  const Session* session = find_in(sessions_, id);
  if (session == nullptr || !committer_.is_current()) return;
  Cluster& cluster = committer_.cluster();
  if (const NodeEntry* node = cluster.find_node(session->node)) cluster.contact(*node).heard = committer_.now();
  if (term_ != 0 && !session->node.empty()) session->socket->send(encode(FromServer{}));
}

void Sessions::apply(Session& session, FromAgent message) {
  Cluster& cluster = committer_.cluster();
  const NodeEntry* node = cluster.find_node(session.node);
  if (node == nullptr) return;  // It is being removed, and is told so after the commit.
  if (message.report) {
    unsent_.on_answered(std::exchange(session.unanswered_pods, 0));
    if (message.report->revision >= session.unanswered_revision) mark_answered(session);
    std::ranges::copy(session.left_out, std::back_inserter(message.report->pods));
    (session.overflows ? on_report_in_overflow : on_report)(cluster, *node, *message.report);
  }
  if (message.heartbeat &&
      (session.overflows ? on_heartbeat_in_overflow : on_heartbeat)(cluster, *node, *message.heartbeat) &&
      !unsent_.has(session.node))
    cluster.queue_assignment(*node);
  if (message.report || cluster.changed() || !cluster.notifications().nodes.empty() || wants_settling(cluster))
    committer_.commit_later();
}

void Sessions::admit(Id id, Hello hello) {
  Session& session = sessions_.at(id);
  Cluster& cluster = committer_.cluster();
  const std::string& name = hello.machine.name;
  if (!session.caller.agent.empty() &&
      (hello.agent != session.caller.agent || cluster.tables().nodes.node_of_agent(hello.agent) == nullptr))
    return hang_up(id, FromServer{.refused = "a new node needs the join token"});
  if (const auto holder = by_node_.find(name); holder != by_node_.end()) {
    const std::string* own_node = cluster.tables().nodes.node_of_agent(hello.agent);
    const bool reconnects = !hello.instance.empty() && hello.instance == sessions_.at(holder->second).instance;
    if (own_node != nullptr && *own_node == name && !reconnects) return challenge(holder->second, id, std::move(hello));
  }
  if (needs_orders(cluster, hello))
    return session.socket->send(encode(FromServer{.wants_orders = true, .packed = hello.templates.has_value()}));
  if (hello.machine.address.empty()) hello.machine.address = session.caller.address;
  hello.machine.connected_from = parse_ipv4(hello.machine.address) ? 0 : parse_ipv4(session.caller.address).value_or(0);
  if (const auto admitted = on_hello(cluster, hello, session.caller.role); !admitted) {
    spdlog::debug("refused {}: {}", name, admitted.error().message);
    return hang_up(id, FromServer{.refused = admitted.error().message});
  }
  if (const auto earlier = by_node_.find(name); earlier != by_node_.end()) {
    Session& holder = sessions_.at(earlier->second);
    holder.rivals.erase(id);
    refuse_rivals(holder);
    hang_up(earlier->second);
  }
  by_node_[name] = id;
  session.node = name;
  session.instance = hello.instance;
  session.holdings = holdings_of(hello);
  session.deadline.reset();
  committer_.commit_later([this, id, alive = std::weak_ptr(alive_)](const Result<>& stored) {
    if (!stored && !alive.expired()) hang_up(id);
  });
}

void Sessions::challenge(Id holder, Id rival, Hello hello) {
  Session& session = sessions_.at(holder);
  session.rivals[rival] = std::move(hello);
  if (session.probe) return;
  session.probe = std::make_unique<net::Timer>(loop_);
  session.probe->set(kProbeTimeout, [this, holder] { hang_up(holder); });
  session.socket->send(encode(FromServer{.log = LogQuery{.id = kProbeId}}));
}

void Sessions::refuse_rivals(Session& holder) {
  holder.probe.reset();
  for (const auto& [id, hello] : std::exchange(holder.rivals, {})) {
    const auto rival = sessions_.find(id);
    if (rival == sessions_.end() || !rival->second.node.empty()) continue;
    if (!std::exchange(holder.warned_of_rival, true)) {
      committer_.cluster().note(
          EventType::NodeWarning, holder.node,
          fmt::format("a second agent, at {}, was refused: its data directory is a copy of this node's",
                      printable(rival->second.caller.address)));
      committer_.commit_soon();
    }
    hang_up(id, FromServer{.refused = fmt::format(
                               "another agent, at {}, is running as the node {} from a copy of this data directory; "
                               "stop that one, or give this one an empty --data-dir and another --name",
                               holder.caller.address, quote(holder.node)),
                           .duplicate = true});
  }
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
      unsent_.add(name, nodes.size() <= kFewNodes);
    }
  }
  unsent_.take_turn([&](const std::string& name) {
    const auto session = by_node_.find(name);
    return session == by_node_.end() ? 0 : send_assignment(sessions_.at(session->second), cluster.node(name));
  });
}

std::size_t Sessions::send_assignment(Session& session, const NodeEntry& node) {
  names_.follow_pods_of(node);
  if (names_.holds_back(node.name())) return 0;
  postponed_.insert(node.name());
  if (session.unanswered_bytes > 0) return 0;
  Delivery delivery = packer_.pack(committer_.cluster(), node, session.holdings);
  const bool is_large = delivery.bytes >= kLargeListBytes || delivery.has_sequel;
  if (is_large && unanswered_bytes_ >= kMostUnansweredBytes) return 0;
  if (!delivery.has_sequel) postponed_.erase(node.name());
  set_overflow(session, node, delivery.overflows);
  if (!delivery.assignment) return 0;

  session.left_out = std::move(delivery.left_out);
  std::vector<PodId>& pods = session.holdings.pods;
  pods.reserve(delivery.assignment->kept.size() + delivery.assignment->run.size());
  pods = delivery.assignment->kept;
  session.holdings.has_had_a_list = true;
  std::ranges::transform(delivery.assignment->run, std::back_inserter(pods), &PodOrder::id);
  std::ranges::sort(pods);
  if (is_large) {
    session.unanswered_bytes = delivery.bytes;
    session.unanswered_revision = delivery.assignment->revision;
    unanswered_bytes_ += delivery.bytes;
  }
  const std::size_t work = delivery.assignment->run.size() + delivery.assignment->kept.size() / kKeptPodsAsCostlyAsOne;
  delivery.assignment->term = term_;
  session.socket->send(
      encode(FromServer{.assignment = std::move(delivery.assignment), .packed = session.holdings.takes_packed}));
  session.unanswered_pods += work;
  return work;
}

void Sessions::set_overflow(Session& session, const NodeEntry& node, bool overflows) {
  if (std::exchange(session.overflows, overflows) == overflows || !overflows) return;
  // Not at once: the other nodes' lists are still to be sent, and must be of what is stored.
  loop_.post([this, name = node.name(), packed = session.holdings.takes_packed, alive = std::weak_ptr(alive_)] {
    if (alive.expired() || !this->overflows(name)) return;
    Cluster& cluster = committer_.cluster();
    const NodeEntry* entry = cluster.find_node(name);
    if (entry == nullptr) return;
    on_overflow(
        cluster, *entry,
        fmt::format("the list of its pods is over the limit of {} MiB for a message; {}",
                    kMessageBytes / limits::kMebibyte,
                    packed ? "give it fewer pods with large secrets"
                           : "upgrade its agent, which is sent a template for each pod, or give it fewer pods"));
    committer_.commit_soon();
  });
}

void Sessions::mark_answered(Session& session) {
  if (session.unanswered_bytes == 0) return;
  unanswered_bytes_ -= std::exchange(session.unanswered_bytes, 0);
  if (postponed_.empty()) return;
  resume_.set({}, [this] {
    Cluster& cluster = committer_.cluster();
    for (const std::string& name : postponed_) {
      if (const NodeEntry* node = cluster.find_node(name)) cluster.queue_assignment(*node);
    }
    committer_.commit_later();
  });
}

bool Sessions::overflows(const std::string& node) const {
  const auto session = by_node_.find(node);
  return session != by_node_.end() && sessions_.at(session->second).overflows;
}

bool Sessions::send(const std::string& node, const FromServer& message) {
  const auto session = by_node_.find(node);
  if (session != by_node_.end()) sessions_.at(session->second).socket->send(encode(message));
  return session != by_node_.end();
}

void Sessions::hang_up(Id id, const std::optional<FromServer>& farewell) {
  auto session = sessions_.extract(id);
  if (session.empty()) return;
  by_node_.erase(session.mapped().node);
  postponed_.erase(session.mapped().node);
  inputs_.set_wants(session.mapped().node, {});
  names_.forget(session.mapped().node);
  relays_.on_hang_up(session.mapped().node);
  if (farewell) session.mapped().socket->send(encode(*farewell));
  session.mapped().socket->close();
  mark_answered(session.mapped());
  for (auto& [rival, hello] : session.mapped().rivals) {
    // From the loop, since this may be in the middle of a commit.
    loop_.post([this, rival = rival, hello = std::move(hello), alive = std::weak_ptr(alive_)]() mutable {
      if (alive.expired() || !sessions_.contains(rival) || !sessions_.at(rival).node.empty()) return;
      committer_.is_current() ? admit(rival, std::move(hello)) : hang_up(rival);
    });
  }
}

}  // namespace berth
