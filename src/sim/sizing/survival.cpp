#include "sim/sizing/survival.h"

#include "model/priority.h"
#include "placement/plan.h"
#include "sim/change_trial.h"

namespace berth {
namespace {

/// For each loss, the positions of the nodes that go. Of nodes that are alike and go one at a time, one stands for all.
std::vector<std::set<std::size_t>> distinct_losses(std::span<const NodeSpec> nodes, const std::string& label) {
  std::map<std::string, std::set<std::size_t>> by_value;
  std::vector<std::set<std::size_t>> losses;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Machine& machine = nodes[i].machine;
    if (label != kEachNode) {
      const Labels labels = machine.all_labels();
      if (labels.contains(label)) by_value[labels.at(label)].insert(i);
    } else if (std::ranges::none_of(losses, [&](const auto& loss) {
                 const Machine& other = nodes[*loss.begin()].machine;
                 return other.capacity == machine.capacity && other.pool == machine.pool;
               })) {
      losses.push_back({i});
    }
  }
  for (auto& [value, lost] : by_value) losses.push_back(std::move(lost));
  return losses;
}

}  // namespace

SurvivalTest::SurvivalTest(const Scenario& cluster, std::string label, QuestionOptions options)
    : workload_{.config = cluster.config, .start_time = cluster.start_time, .batch_time = Scenario::kLongest},
      label_(std::move(label)),
      options_(std::move(options)) {
  // Everything runs at once and for ever, and nothing is moved but what is lost.
  workload_.config.scheduling.rebalance_interval = {};
  AttachmentReach reach(cluster, label_);
  const auto is_lost_at_once = [&](const Attachment& attachment) { return reach.of(attachment).size() == 1; };
  for (Spec spec : cluster.deployments) {
    if (spec.starts_runs()) continue;
    spec.after.clear();
    spec.pod.time_limit.reset();
    if (spec.parallelism > 0) spec.replicas = std::min(spec.replicas, std::exchange(spec.parallelism, 0));
    if (spec.kind != Kind::System && (spec.pod.binds() || spec.pod.borrowed_volume() != nullptr) && !label_.empty())
      excuse(spec.key(), "its volumes are lost with their nodes");
    if (spec.rules.never_replaced && !label_.empty()) excuse(spec.key(), "its pod is never replaced");
    if (std::ranges::any_of(spec.rules.attachments, is_lost_at_once))
      excuse(spec.key(), "its attached volumes are lost with their nodes");
    workload_.deployments.push_back(std::move(spec));
  }
}

SurvivalTest SurvivalTest::for_new_machines(const Scenario& cluster, const Zones& zones) const {
  SurvivalTest test = *this;
  AttachmentReach reach(cluster, zones.label);
  for (Spec& spec : test.workload_.deployments) {
    std::vector<Attachment> kept;
    for (const Attachment& attachment : spec.rules.attachments) {
      if (std::vector<std::string> values = reach.of(attachment); !values.empty())
        kept.push_back({attachment.name, attachment.replica, {{{zones.label, Operator::In, std::move(values)}}}});
    }
    spec.rules.attachments = std::move(kept);
    if (spec.kind == Kind::System) spec.priority = kHighestPriority;
  }
  // On a new machine the system pods start before any other.
  std::ranges::stable_partition(test.workload_.deployments, [](const Spec& spec) { return spec.kind == Kind::System; });
  return test;
}

std::optional<Shortfall> SurvivalTest::on_placing(std::span<const NodeSpec> nodes, std::span<const Spec> specs) const {
  Fleet fleet(workload_.config.scheduling, options_.kernel);
  fleet.expect(nodes.size());
  for (const NodeSpec& node : nodes) fleet.add(node);
  const Plan plan = place(fleet, specs, {.seed = options_.seed});
  if (plan.pending.empty()) return std::nullopt;
  const Plan::Pending& first = plan.pending.front();
  return Shortfall{specs[first.spec].key(), first.count, first.shortage.message};
}

std::optional<Shortfall> SurvivalTest::on_placing_after_a_loss(std::span<const NodeSpec> nodes,
                                                               std::span<const Spec> specs) const {
  if (label_.empty()) return std::nullopt;
  for (const std::set<std::size_t>& lost : distinct_losses(nodes, label_)) {
    // They stay as dead nodes, since a rule of even_with counts their values.
    std::vector<NodeSpec> left(nodes.begin(), nodes.end());
    for (const std::size_t i : lost) left[i].status = NodeStatus::Dead;
    if (auto shortfall = on_placing(left, specs)) return shortfall;
  }
  return std::nullopt;
}

std::optional<Shortfall> SurvivalTest::guess(std::span<const NodeSpec> nodes) const {
  std::vector<Spec> recovering;
  if (!excused_.empty()) {
    std::ranges::copy_if(specs(), std::back_inserter(recovering),
                         [&](const Spec& spec) { return !excused_.contains(spec.key()); });
  }
  auto shortfall = on_placing_after_a_loss(nodes, excused_.empty() ? specs() : recovering);
  return shortfall ? shortfall : on_placing(nodes, specs());
}

SurvivalTest::Verdict SurvivalTest::rehearse(std::vector<NodeSpec> nodes, std::vector<PlacedPod> pods) const {
  Scenario scenario = workload_;
  scenario.nodes = std::move(nodes);
  scenario.pods = std::move(pods);
  const QuestionOptions quietly{options_.seed, options_.kernel};
  // A change of nothing tells what is pending before any loss.
  for (const ChangeTrial::Waiting& waiting : try_change(scenario, {}, quietly).value_or(ChangeTrial()).waiting) {
    if (waiting.pending > 0) return {Shortfall{waiting.deployment, waiting.pending, waiting.reason}};
  }
  Verdict verdict;
  if (!label_.empty()) verdict.losses = lose_each(scenario, label_, false, quietly).value_or(std::vector<Loss>());
  for (const Loss& loss : verdict.losses) {
    for (const Loss::Casualty& casualty : loss.casualties) {
      // A system deployment that no node suits has nothing to lose.
      if (casualty.recovered || casualty.before == 0 || excused_.contains(casualty.deployment)) continue;
      verdict.shortfall = {casualty.deployment, casualty.before - casualty.after, casualty.reason};
    }
  }
  return verdict;
}

}  // namespace berth
