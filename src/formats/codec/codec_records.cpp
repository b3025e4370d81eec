#include "formats/codec/model_fields.h"
#include "model/audit.h"
#include "model/credentials.h"

namespace berth {

BERTH_FIELDS(Strategy, preset, custom, weights);
BERTH_FIELDS(ProjectPolicy, weight, quota, guarantee);
BERTH_FIELDS(SchedulingConfig, strategy, prefer_distinct_nodes, node_limit, rebalance_threshold, rebalance_interval,
             min_instances_for_rebalance, max_instances_per_node, memory_headroom, cpu_headroom_percent, chosen_wait,
             projects);
BERTH_FIELDS(LivenessConfig, heartbeat, check, not_ready_after, dead_after, mass_failure_hold);
BERTH_FIELDS(NetworkConfig, chosen_range);
BERTH_FIELDS(MetricsConfig, omits_deployments, omits_nodes);
BERTH_FIELDS(Permissions, allow, max_priority);
BERTH_FIELDS(AccessConfig, permissions, chosen_audit_age);
BERTH_FIELDS(Config, scheduling, liveness, network, access, metrics);
BERTH_FIELDS(Gap, after, before);
BERTH_FIELDS(Header, cluster, revision, serial, config, file, gaps);

BERTH_FIELDS(FailureSignal, sum, as_of);
BERTH_FIELDS(Node, reported, relabelled, agent, role, status, scheduling, drain_deadline, drain_forced, leaving,
             failures, other_pods, restored);

BERTH_FIELDS(Condition, attribute, op, values);
BERTH_FIELDS(Affinity, condition, weight, also);
BERTH_FIELDS(Toleration, key, value, effect);
BERTH_FIELDS(PodSelector, deployments, labels, projects);
BERTH_FIELDS(NeighbourRule, relation, pods, attribute, weight, max_skew, min_values, ignores_constraints,
             usable_nodes_only);
BERTH_FIELDS(Attachment, name, replica, any_of);
BERTH_FIELDS(Spread, attribute, weight, targets, max_skew);
BERTH_FIELDS(Rules, datacenters, node_pool, constraints, affinities, spreads, max_per, node_preference,
             preference_required, anti_affinity_group, prefer_distinct_nodes, strategy, movable, any_of, tolerations,
             pod_labels, neighbours, attachments, never_replaced, never_preempts);
BERTH_FIELDS(UpdatePolicy, max_surge, max_unavailable, min_healthy, deadline, auto_revert, canary, auto_promote,
             max_disrupted, strict);
BERTH_FIELDS(ServiceName, name, port, tags);
BERTH_FIELDS(Parameters, required, optional, payload, payload_volume, payload_required);
BERTH_FIELDS(RunPolicy, schedule, time_zone, overlap, keep, parameters);
BERTH_FIELDS(PublicRoute, host, path, port, https);
BERTH_FIELDS(Autoscale, min, max, cpu, down_after, warm_up);
BERTH_FIELDS(Spec, project, name, kind, replicas, priority, pod, rules, update, after, services, runs, uses, aliases,
             routes, parallelism, autoscale);
BERTH_FIELDS(Authorship, at, by);
BERTH_FIELDS(Deployment, spec, serial, version, highest_version, templates, completed, rollout, failure, watched_until,
             stalled_since, stopped, removed, recovered, gate, runs, runs_started, scheduled_until, run_of, address,
             authors, from_project_token);

BERTH_FIELDS(Departure, node, at);
BERTH_FIELDS(PodExtras, failed_checks, memory_kills, lost_runs, restarts_taken, published_on, unpassed_check, tasks,
             check_failed_at, restarts_asked, gpus, gang_size, gang_port);
BERTH_FIELDS(Pod, id, deployment, replica, version, state, cause, node, home, reason, since, revision, volume,
             healthy_since, restarts, crashes, inherited, left, ports, arriving, replaces, replaced_by, moved_at,
             evicted, lost, conclusive, unconfirmed, wants_restart, restarting, canary, created, extras);

BERTH_FIELDS(Event, at, type, node, deployment, pod, message, cause, by);
BERTH_FIELDS(Standing, node, crashed_here, preferred, group_pods, zero_shares, rule_score, affinity, spreads, marks,
             score, terms, pods);
BERTH_FIELDS(Explanation, ranked, line, why);
BERTH_FIELDS(Decision, at, pod, deployment, node, score, cause, duration, kind, ruled, explanation, reason);

BERTH_FIELDS(AuditEntry, at, token, address, action, project, outcome, reason);

BERTH_FIELDS(Row<AuditEntry>, row);
BERTH_FIELDS(Row<Event>, row);
BERTH_FIELDS(Row<Decision>, row);
BERTH_FIELDS(Tally, placed, failed, duration);
BERTH_FIELDS(Token, id, name, access, hash, created, project, expires);
BERTH_FIELDS(Credentials, admin, join, tls_key, tokens);
BERTH_FIELDS(SealedSecret, key_id, box, updated);

BERTH_CODEC(Header);
BERTH_CODEC(Credentials);
BERTH_CODEC(SealedSecret);
BERTH_CODEC(Tally);
BERTH_CODEC(Node);
BERTH_CODEC(Deployment);
BERTH_CODEC(Pod);
BERTH_CODEC(Volume);
BERTH_CODEC(Event);
BERTH_CODEC(Decision);
BERTH_CODEC(AuditEntry);
BERTH_CODEC(Row<AuditEntry>);
BERTH_CODEC(Row<Event>);
BERTH_CODEC(Row<Decision>);

}  // namespace berth
