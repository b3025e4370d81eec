// What the events of a scenario do.

#include <algorithm>

#include "control/reconcile/rollout.h"
#include "control/reconcile/roster.h"
#include "control/requests/config_requests.h"
#include "control/requests/deployment_requests.h"
#include "control/requests/lookup.h"
#include "control/requests/migration.h"
#include "control/requests/node_requests.h"
#include "control/requests/rebalance_request.h"
#include "model/text.h"
#include "sim/expectations.h"
#include "sim/simulation.h"

namespace berth {
namespace {

constexpr std::size_t kMostNamed = 6;

constexpr auto kIgnore = [](const auto& /*result*/) {};

std::string describe(const Action& action, const std::vector<std::string>& nodes) {
  std::vector<std::string> words{std::string(name_of(action.verb))};
  std::vector<std::string> names = nodes;
  for (const NodeSpec& node : action.joining) names.push_back(node.machine.name);
  for (const Spec& spec : action.specs) names.emplace_back(short_key(spec.key()));
  for (const auto& [key, value] : action.settings) names.push_back(fmt::format("{} = {}", key, value));
  if (names.size() > kMostNamed) {
    names[kMostNamed - 1] = fmt::format("and {} more", names.size() - kMostNamed + 1);
    names.resize(kMostNamed);
  }
  if (!action.deployment.empty()) words.emplace_back(short_key(action.deployment));
  if (!names.empty()) words.push_back(join(names, ", "));
  switch (action.verb) {
    case Verb::Scale: words.push_back(fmt::format("to {}", action.number)); break;
    case Verb::Migrate:
      words.push_back(fmt::format("replica {}{}{}", action.number, action.node.empty() ? "" : " to ", action.node));
      break;
    case Verb::Crash:
      words.push_back(fmt::format("{}{} after each start{}",
                                  action.number == 0 ? "" : fmt::format("version {}, ", action.number),
                                  spell(action.span), action.drastic ? ", failing its checks" : ""));
      break;
    case Verb::RestartServer:
    case Verb::FailStore: words.push_back("for " + spell(action.span)); break;
    case Verb::Use:
      words.push_back(fmt::format("({}, {})", describe(action.used.cpu), describe(action.used.memory)));
      break;
    case Verb::Load:
      words.push_back("with " + describe(action.load.cpu));
      if (action.load.noise_percent > 0) words.push_back(fmt::format("give or take {}%", action.load.noise_percent));
      break;
    case Verb::Network:
      words.push_back(fmt::format("loses {}%, repeats {}%, delays by up to {}", action.network.lost_percent,
                                  action.network.repeated_percent, spell(action.network.delay)));
      break;
    default:
      if (!action.node.empty()) words.push_back(action.node);
  }
  return join(words, " ");
}

}  // namespace

void Simulation::perform(const Action& action) {
  if (action.verb == Verb::Expect) {
    for (const Expectation& expectation : action.expectations) {
      const Verdict verdict = check_expectation(*this, expectation);
      remark(verdict.met ? "expectation_met" : "expectation_failed", verdict.message);
    }
    return;
  }
  const std::vector<std::string> nodes = chosen_nodes(action);
  remark("scenario", describe(action, nodes));
  if (action.verb >= Verb::Deploy) {
    Result<> done = cluster_ ? Result<>() : fail(ErrorCode::Unavailable, "the server is down");
    if (done && observer_ != nullptr) observer_->before_request(*this, action);
    if (std::vector<PlannedMove> plan; done) done = request(action, plan);
    if (cluster_ && !commit()) done = fail(ErrorCode::Unavailable, "the change could not be stored");
    if (!done) return remark("refused", done.error().message);
    if (observer_ != nullptr) observer_->on_acknowledged(*this, action);
    return;
  }

  for (const std::string& name : nodes) apply_fault(action, *by_name_.at(name));
  for (const NodeSpec& node : action.joining) {
    connect(add_host(node));
    if (!cluster_ || cluster_->find_node(node.machine.name) == nullptr) continue;
    cluster_->edit(cluster_->node(node.machine.name).record, [&](Node& record) {
      if (node.cordoned) record.scheduling = Scheduling::Cordoned;
      record.other_pods = node.pods;
    });
  }
  if (action.verb == Verb::RestartServer) stop_server(action.span);
  if (action.verb == Verb::FailStore) store_fails_until_ = world_.now() + action.span;
  if (action.verb == Verb::Network) world_.network = action.network;
  if (action.verb == Verb::Load) world_.set_load(action.deployment, action.load);
  if (action.verb == Verb::Crash) {
    world_.crashing[{action.deployment, action.number}] = action.span;
    if (action.drastic) world_.failing_checks.emplace(action.deployment, action.number);
    for (Host& host : hosts_) host.agent.review_crashes();
  }
  if (action.verb == Verb::ChangeInput) {
    for (Host& host : hosts_) host.agent.make_stale(action.deployment);
  }
  if (cluster_) commit();
}

std::vector<std::string> Simulation::chosen_nodes(const Action& action) const {
  if (action.matching.empty()) return action.nodes;
  std::vector<std::string> names;
  for (const Host& host : hosts_) {
    const std::string& name = host.agent.machine().name;
    const auto known = stored_.nodes.find(name);
    const Labels labels = (known != stored_.nodes.end() ? known->second.machine() : host.agent.machine()).all_labels();
    const bool named_too = action.nodes.empty() || std::ranges::count(action.nodes, name) > 0;
    if (!host.retired && named_too && std::ranges::includes(labels, action.matching)) names.push_back(name);
  }
  return names;
}

void Simulation::apply_fault(const Action& action, Host& host) {
  switch (action.verb) {
    case Verb::Kill:
      host.agent.power_off();
      host.connection = 0;
      return;
    case Verb::Revive:
      host.agent.power_on();
      host.retired = false;
      host.linked = true;
      break;
    case Verb::Disconnect: host.linked = false; return;
    case Verb::Reconnect: host.linked = true; break;
    case Verb::Use: host.agent.set_used(action.used); break;
    default: return host.agent.set_broken(action.verb == Verb::Break);
  }
  if (cluster_) send_heartbeat(host);
}

Result<> Simulation::request(const Action& action, std::vector<PlannedMove>& plan) {
  Cluster& cluster = *cluster_;
  if (action.verb == Verb::Deploy) return deploy(cluster, action.specs).map(kIgnore);
  if (action.verb == Verb::Set) return change_settings(cluster, action.settings);
  if (action.verb == Verb::Remove) return remove(cluster, action.deployment, action.drastic).map(kIgnore);
  if (action.verb == Verb::Rebalance) return rebalance(cluster, action.node).map(kIgnore);
  if (action.deployment.empty()) {
    std::vector<std::string> refusals;
    for (const std::string& node : chosen_nodes(action)) {
      if (const auto done = request(action, node, plan); !done) refusals.push_back(done.error().message);
    }
    return refusals.empty() ? Result<>() : fail(ErrorCode::Conflict, "{}", join(refusals, "; "));
  }

  const auto entry = require_deployment(cluster, action.deployment);
  if (!entry) return propagate(entry);
  const Deployment& deployment = (*entry)->record;
  switch (action.verb) {
    case Verb::Scale: return scale(cluster, deployment, action.number);
    case Verb::Stop: return stop(cluster, deployment);
    case Verb::Start: return start(cluster, deployment);
    case Verb::Restart: return restart(cluster, deployment);
    case Verb::Retry: return retry(cluster, deployment);
    case Verb::Promote: return promote(cluster, deployment);
    case Verb::Run: return run_now(cluster, deployment, {}).map(kIgnore);
    case Verb::Rollback: return revert(cluster, deployment);
    default: {
      const Pod* pod = Roster(cluster, **entry).holder(action.number);
      if (pod == nullptr)
        return fail(ErrorCode::NotFound, "{} has no replica {}", short_key(action.deployment), action.number);
      return migrate(cluster, *pod, action.node, action.drastic).map(kIgnore);
    }
  }
}

Result<> Simulation::request(const Action& action, const std::string& node, std::vector<PlannedMove>& plan) {
  Cluster& cluster = *cluster_;
  const auto entry = require_node(cluster, node);
  if (!entry) return propagate(entry);
  if (action.verb == Verb::RemoveNode) return remove_node(cluster, **entry, action.drastic).map(kIgnore);
  if (action.verb == Verb::Drain) std::ranges::move(drain(cluster, **entry, action.drain), std::back_inserter(plan));
  if (action.verb == Verb::Cordon) cordon(cluster, **entry);
  if (action.verb == Verb::Uncordon) uncordon(cluster, **entry);
  if (action.verb == Verb::Label) relabel(cluster, **entry, action.labels);
  return {};
}

}  // namespace berth
