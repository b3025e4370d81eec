#include "formats/keys/deployment_keys.h"

#include "formats/keys/autoscale_keys.h"
#include "formats/keys/container_keys.h"
#include "formats/keys/gang_keys.h"
#include "formats/keys/name_syntax.h"
#include "formats/keys/neighbour_keys.h"
#include "formats/keys/pod_keys.h"
#include "formats/keys/relation_keys.h"
#include "formats/keys/rule_keys.h"
#include "formats/keys/run_keys.h"
#include "formats/keys/task_keys.h"
#include "model/limits.h"
#include "model/priority.h"
#include "model/text.h"

namespace berth::keys {
namespace {

using ReplicaCount = Whole<0, limits::kReplicas>;

constexpr int kMostCanaries = 1000;

void check_update(Reader& in, const Value& map, UpdatePolicy& update) {
  if (update.max_surge == 0 && update.max_unavailable == 0)
    in.problem(map, "max_surge and max_unavailable are both 0, so no pod could ever be moved");
  if (update.deadline <= update.min_healthy) {
    in.problem(map, fmt::format("the deadline ({}) must be longer than min_healthy ({})", spell(update.deadline),
                                spell(update.min_healthy)));
  }
}

const KeyTable<UpdatePolicy>& update_keys() {
  static const KeyTable<UpdatePolicy> kKeys(
      {.name = "update", .check = check_update},
      {
          key<ReplicaCount, &UpdatePolicy::max_surge>("max_surge", "Live pods beyond the replicas."),
          key<ReplicaCount, &UpdatePolicy::max_unavailable>("max_unavailable", "Replicas that may lack a healthy pod."),
          key<TimeSpan, &UpdatePolicy::min_healthy>("min_healthy",
                                                    "How long a new pod must be healthy before the old one stops."),
          key<TimeSpan, &UpdatePolicy::deadline>("deadline", "When a move is given up."),
          key<Flag, &UpdatePolicy::auto_revert>("auto_revert",
                                                "Whether a failed update returns to the last good version."),
          key<Whole<0, kMostCanaries>, &UpdatePolicy::canary>(
              "canary", "Pods of a new version that start first, and wait for `berth promote`."),
          key<Flag, &UpdatePolicy::auto_promote>("auto_promote", "Promotes once every canary is healthy."),
          key<Optional<ReplicaCount>, &UpdatePolicy::max_disrupted>(
              "max_disrupted", "Replicas that may be down in a drain or a migration, which then stops pods first."),
          key<Flag, &UpdatePolicy::strict>("strict", "At max_unavailable 0, never stops an old pod to make room."),
      });
  return kKeys;
}

void check_canary(Reader& in, const Value& deployment, Spec& spec) {
  if (spec.update.canary == 0) return;
  const Value& canary = deployment["update"]["canary"];
  if (spec.kind != Kind::Service) in.problem(canary, "is only for a service");
  if (spec.pod.binds())
    in.problem(canary, "a canary runs beside an old pod, and two pods cannot share a replica's volume");
}

/// A deployment that starts runs is a batch without saying so.
void settle_kind(Reader& in, const Value& deployment, Spec& spec) {
  if (deployment["schedule"] || deployment["parameters"]) {
    if (deployment["kind"] && spec.kind != Kind::Batch)
      in.problem(deployment["kind"], "must be batch, since it has a schedule or parameters");
    spec.kind = Kind::Batch;
  }
  set_defaults_of(spec.kind, spec);
}

void check_replicas(Reader& in, const Value& deployment, Spec& spec) {
  if (spec.kind == Kind::System && spec.replicas != 1)
    in.problem(deployment["replicas"], "a system deployment has one pod on every eligible node; take this out");
}

void check_deployment(Reader& in, const Value& deployment, Spec& spec) {
  if (spec.kind == Kind::Service && spec.pod.time_limit)
    in.problem(deployment["time_limit"], "is for work that ends; add kind: batch");
  if ((spec.kind == Kind::System || spec.pod.gang) &&
      std::ranges::any_of(spec.rules.attachments, [](const Attachment& each) { return each.replica.has_value(); }))
    in.problem(deployment["attachments"], "cannot name a replica in a system deployment or a gang");
  if ((spec.kind == Kind::System || spec.pod.gang) && spec.rules.never_replaced)
    in.problem(deployment["never_replaced"], "is not for a system deployment or a gang");
  check_cost_of_rules(in, deployment, spec);
}

KeyTable<Spec>::Rows general_keys() {
  return {
      key<DnsName, &Spec::project>("project", "Groups deployments and their secrets."),
      key<DnsName, &Spec::name>("name", "Unique in its project.").examples(R"(["web"])").required(),
      key<Choice<Kind>, &Spec::kind>(
          "kind", "A batch runs to completion. A system deployment has a pod on every eligible node.")
          .then(settle_kind),
      key<ReplicaCount, &Spec::replicas>(
          "replicas", "How many pods to run or, with autoscale, to start with. Not for system deployments.")
          .then(check_replicas),
      key<Whole<1, kHighestPriority>, &Spec::priority>(
          "priority", "The higher is placed first. 70 by default for a system deployment."),
  };
}

}  // namespace

const KeyTable<Spec>& deployment_keys() {
  static const KeyTable<Spec> kKeys({.name = "deployment",
                                     .check = check_deployment,
                                     .schema_json = R"({
         "description": "A program, how many copies of it to run, and where.",
         "patternProperties": {"^x-": {"description": "Only holds a YAML anchor."}}
       })",
                                     .suggested_first = {"name", "project", "kind", "image", "command", "args",
                                                         "expand", "directories", "stop_signal"}},
                                    joined<Spec>({
                                        general_keys(),
                                        pod_keys(),
                                        network_keys(),
                                        container_keys(),
                                        {tasks_key()},
                                        {key<Nested<update_keys>, &Spec::update>(
                                             "update", "The budget of updates, drains, migrations and rebalancing.")
                                             .read_after("movable")
                                             .then(check_canary)},
                                        relation_keys(),
                                        run_keys(),
                                        rule_keys(),
                                        neighbour_keys(),
                                        gang_keys(),
                                        {autoscale_key()},
                                    }));
  return kKeys;
}

void set_defaults_of(Kind kind, Spec& spec) {
  if (kind == Kind::System) spec.priority = kSystemPriority;
  if (kind == Kind::Batch) spec.pod.restart = RestartPolicy::OnFailure;
}

}  // namespace berth::keys
