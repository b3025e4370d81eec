#include "server/sessions.h"

#include <spdlog/spdlog.h>

#include "control/agents.h"
#include "formats/codec.h"
#include "formats/read_nodes.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

bool is_sane(const Resources& resources, std::int64_t least) {
  const auto within = [&](std::int64_t amount, std::int64_t low) {
    return amount >= low && amount <= limits::kQuantity;
  };
  return std::ranges::all_of(kDimensions, [&](Dimension d) { return within(resources[d], d >= kDisk ? least : 0); }) &&
         std::ranges::all_of(resources.countable, [&](const auto& entry) { return within(entry.second, 0); });
}

bool is_sane(const Report& report) {
  const auto sane_pod = [](const PodStatus& pod) {
    return std::ranges::all_of(std::array{pod.restarts, pod.crashes.total, pod.crashes.in_a_row},
                               [](int n) { return n >= 0 && n < (1 << 28); });
  };
  const auto sane_volume = [](const Volume& volume) {
    return volume.id > 0 && volume.id < (VolumeId{1} << 39) && check_name(volume.deployment);
  };
  return std::ranges::all_of(report.pods, sane_pod) && std::ranges::all_of(report.volumes, sane_volume);
}

bool is_sane(const Heartbeat& heartbeat) {
  return is_sane(heartbeat.used, 0) &&
         std::ranges::all_of(heartbeat.above_request, [](const PodUse& pod) { return is_sane(pod.use, 0); });
}

Result<> check(const FromAgent& message) {
  if ((message.report && !is_sane(*message.report)) || (message.hello && !is_sane(message.hello->report)) ||
      (message.heartbeat && !is_sane(*message.heartbeat))) {
    return invalid("it holds a number that is out of range");
  }
  if (!message.hello) return {};
  const Machine& machine = message.hello->machine;
  for (const std::string& name : {machine.name, machine.datacenter, machine.pool, message.hello->agent}) {
    if (const auto checked = check_name(name); !checked) return invalid("a name {}", checked.error().message);
  }
  if (!is_sane(machine.capacity, kUndeclared) || machine.max_pods < 0 || machine.max_pods > kMostPodsOnANode) {
    return invalid("its capacity is out of range");
  }
  return {};
}

}  // namespace

void Sessions::accept(net::Exchange& exchange, Role role) {
  const Id id = ++last_id_;
  sessions_[id] = {exchange.upgrade({[this, id](const std::string& text) { take(id, text); },
                                     [this, id](const std::string& /*cause*/) { hang_up(id); }}),
                   role};
}

void Sessions::take(Id id, const std::string& text) {
  const auto session = sessions_.find(id);
  if (session == sessions_.end()) return;
  const auto message = decode<FromAgent>(text);
  if (const auto sound = message.and_then(check); !sound) {
    return hang_up(id, FromServer{.refused = "the server cannot take the agent's message: " + sound.error().message});
  }
  if (session->second.node.empty()) return message->hello ? greet(id, *message->hello) : hang_up(id);

  Cluster& cluster = ledger_.cluster();
  NodeEntry* node = cluster.find_node(session->second.node);
  if (node == nullptr) return;  // It is being removed, and is told so after the commit.
  if (message->report) on_report(cluster, *node, *message->report);
  if (message->heartbeat && on_heartbeat(cluster, *node, *message->heartbeat)) cluster.address(*node);
  ledger_.commit_soon();
}

void Sessions::greet(Id id, const Hello& hello) {
  const std::string& name = hello.machine.name;
  if (const auto admitted = on_hello(ledger_.cluster(), hello, sessions_.at(id).role); !admitted) {
    spdlog::debug("refused {}: {}", name, admitted.error().message);
    return hang_up(id, FromServer{.refused = admitted.error().message});
  }
  if (const auto earlier = by_node_.find(name); earlier != by_node_.end()) hang_up(earlier->second);
  by_node_[name] = id;
  sessions_.at(id).node = name;
  ledger_.commit_soon([this, id](const Result<>& stored) {
    if (!stored) hang_up(id);
  });
}

void Sessions::address(const std::set<std::string>& nodes) {
  Cluster& cluster = ledger_.cluster();
  for (const std::string& name : nodes) {
    const auto session = by_node_.find(name);
    if (session == by_node_.end()) continue;
    const NodeEntry* node = cluster.find_node(name);
    if (node == nullptr) {
      hang_up(session->second, FromServer{.removed = true});
    } else if (node->record.status == NodeStatus::Dead) {
      hang_up(session->second);
    } else {
      sessions_.at(session->second).socket->send(encode(FromServer{assignment_for(cluster, *node)}));
    }
  }
}

void Sessions::hang_up(Id id, const std::optional<FromServer>& farewell) {
  const auto session = sessions_.extract(id);
  if (session.empty()) return;
  by_node_.erase(session.mapped().node);
  if (farewell) session.mapped().socket->send(encode(*farewell));
  session.mapped().socket->close();
}

}  // namespace berth
