// Uses berth::placement as release 0.1.0 installed it: every header by its path, and the public names in each.
// It must go on compiling as it is, and print library.txt.

#include <array>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/condition.h"
#include "model/config.h"
#include "model/credentials.h"
#include "model/deployment.h"
#include "model/event.h"
#include "model/explanation.h"
#include "model/limits.h"
#include "model/names.h"
#include "model/node.h"
#include "model/pod.h"
#include "model/protocol.h"
#include "model/quantity.h"
#include "model/random.h"
#include "model/records.h"
#include "model/references.h"
#include "model/resources.h"
#include "model/restart.h"
#include "model/result.h"
#include "model/scenario.h"
#include "model/signals.h"
#include "model/spec.h"
#include "model/strategy.h"
#include "model/text.h"
#include "model/time.h"
#include "model/token.h"
#include "model/version.h"
#include "model/volume.h"
#include "placement/bracket.h"
#include "placement/cells.h"
#include "placement/census.h"
#include "placement/contest.h"
#include "placement/filter.h"
#include "placement/fleet.h"
#include "placement/idle_rules.h"
#include "placement/kernel.h"
#include "placement/label_index.h"
#include "placement/leaving.h"
#include "placement/node_set.h"
#include "placement/occupancy.h"
#include "placement/placer.h"
#include "placement/plan.h"
#include "placement/rank.h"
#include "placement/ranking.h"
#include "placement/sampler.h"
#include "placement/scan.h"
#include "placement/score_table.h"
#include "placement/shortage.h"
#include "placement/shortlist.h"
#include "placement/spread_tally.h"

namespace {

using namespace berth;

template <class... Values>
void show(std::string_view title, const Values&... values) {
  std::cout << title << ':';
  ((std::cout << ' ' << values), ...);
  std::cout << '\n';
}

/// Compiles only while each of its arguments exists.
template <class... Values>
void exist(const Values&... /*values*/) {}

template <class... Enums>
void show_names(std::string_view title, Enums... values) {
  show(title, name_of(values)...);
}

void enumerations() {
  {
    using enum Operator;
    show_names("Operator", Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, In, NotIn, Regexp, Version,
               Semver, SetContains, SetContainsAny, IsSet, IsNotSet);
  }
  {
    using enum EventType;
    show_names("EventType", NodeJoined, NodeReady, NodeNotReady, NodeDead, NodeCordoned, NodeUncordoned, NodeLabelled,
               NodeDraining, NodeDrained, NodeRemoved, MassFailureHold, DeploymentCreated, DeploymentChanged,
               DeploymentScaled, DeploymentStopped, DeploymentStarted, DeploymentRemoved, UpdateStarted,
               UpdateCompleted, UpdateFailed, UpdateReverting, PodPlaced, PodPending, PodHealthy, PodCrashed, PodFailed,
               PodSucceeded, PodStopping, PodKept, PodMoved, PodPreempted, MoveBlocked, MoveGivenUp, Rebalance,
               VolumeMissing, ConfigChanged, PodProgress, PodRecovered, NodeEngine, SecretChanged, TokenChanged,
               LeaderChanged);
  }
  {
    using enum PodState;
    show_names("PodState", Pending, Creating, Running, Restarting, CrashLoopBackoff, Stopping, Stopped, Succeeded,
               Failed);
  }
  {
    using enum Cause;
    show_names("Cause", Deploy, Scale, NodeDead, Crash, Preempted, Update, Drain, Migrate, Rebalance, Rule, Restore);
  }
  {
    using enum Verb;
    show_names("Verb", Kill, Revive, Disconnect, Reconnect, Break, Mend, Use, Join, Crash, RestartServer, FailStore,
               Network, Deploy, Scale, Stop, Start, Restart, Rollback, Remove, Migrate, Drain, Cordon, Uncordon,
               RemoveNode, Label, Rebalance, Set, Expect);
  }
  {
    using enum Measure;
    show_names("Measure", Running, Pending, Version, LeastRunning, MostRunning, Spread, Status, Scheduling, PodsOn,
               Events, Moves);
  }
  {
    using enum Check;
    exist(NotReady, Cordoned, Pool, Datacenter, Driver, Constraint, RequiredNode, PodLimit, Resource, Countable, Port,
          MaxPer, MaxSkew);
  }
  show_names("Access", Access::None, Access::Join, Access::Local, Access::Read, Access::Admin);
  show_names("Rollout", Rollout::Complete, Rollout::Updating, Rollout::Reverting, Rollout::Failed);
  show_names("nodes", Role::Worker, Role::Master, NodeStatus::Ready, NodeStatus::NotReady, NodeStatus::Dead,
             Scheduling::Open, Scheduling::Cordoned, Scheduling::Draining, Scheduling::Drained, Mode::Single,
             Mode::Master);
  show_names("specs", Kind::Service, Kind::Batch, Kind::System, RestartPolicy::Always, RestartPolicy::OnFailure,
             RestartPolicy::Never, Driver::Process, Driver::Container, Preset::Spread, Preset::Binpack,
             Preset::WeightedScore, kCpu, kMemory, kDisk, kNetwork);
  show_names("ErrorCode", ErrorCode::Invalid, ErrorCode::NotFound, ErrorCode::Conflict, ErrorCode::Unauthorized,
             ErrorCode::Unavailable, ErrorCode::OutcomeUnknown);
  show_names("VolumeState", VolumeState::Claimed, VolumeState::Present, VolumeState::Missing, VolumeState::Abandoned,
             VolumeState::Deleting);
  exist(Availability::Open, Availability::NotReady, Availability::Cordoned, Availability::Master, Availability::Absent);
  show("names", named<Kind>("batch") == Kind::Batch, kNames<Kind>[0], names("a", "b").size());
}

void constants() {
  exist(limits::kMebibyte, limits::kJsonOrCsvBytes, limits::kYamlBytes, limits::kHclSteps, limits::kHclTextBytes,
        limits::kRequestBytes, limits::kDepth, limits::kValues, limits::kNodes, limits::kReplicas,
        limits::kRulesOfAKind, limits::kQuantity, kProtocolVersion, kAgentPath, kAgentIdHeader, kNodeAddress,
        kDimensions, kUndeclared, kForgivenAfter, kCrashesToGiveUp, kHealthyAfter, kStopDelay, kSystemPriority,
        kWeightNames, kLoad, kFailure, kTokenSecretLength, kRuleLines, FailureSignal::kDecay, kNoNode, kBlock,
        kRunnersUp, Merit::kNotPreferred);
}

Result<int> twice(const Result<int>& number) {
  if (!number) return pass(number);
  return 2 * *number;
}

void values() {
  const Millicores cpu = parse_cpu("500m").value();
  const Bytes size = parse_size("1.5g").value();
  const BitsPerSecond rate = parse_rate("50mbit").value();
  const Duration span = parse_duration("1h30m").value();
  show("quantities", cpu.value, spell(cpu), describe(cpu), spell(size), describe(size), spell(rate), describe(rate),
       spell(span), seconds(span), Quantity<MillicoreUnit>{1} < cpu);

  Resources some{.cpu = cpu, .memory = size, .disk = size, .network = rate, .countable = {{"gpu", 1}}};
  Resources sum;
  sum.add(some, 4);
  some[kDisk] = 0;
  show("resources", sum[kCpu], sum.count("gpu"), describe(kMemory, sum[kMemory]), utilisation(some, sum), some == sum);

  const Error error = twice(fail(ErrorCode::NotFound, "no {}", "number")).error();
  show("results", twice(4).value(), name_of(error.code), error.message, twice(invalid("bad")).has_value());

  const std::array<std::string_view, 2> words{"replicas", "priority"};
  show("text", trim(" a "), lower("AB"), join(split("a, b", ','), "+"), to_utf8(U'é'), from_utf8("é").size(),
       to_number("1.5").value(), to_integer("7").value(), printable("a\n"), quote("a"), percent(0.5), counted(2, "pod"),
       edit_distance("rack", "rock"), nearest("replica", words));

  const Condition condition{.attribute = "rack", .op = Operator::In, .values = {"a", "b"}};
  const LabelTest test = compile(condition).value();
  show("conditions", test("a"), test("c"), describe(condition), operator_named("==") == Operator::Equal,
       takes_list(condition.op), takes_value(Operator::IsSet), passes_without_label(Operator::NotIn),
       label_of("${meta.rack}").value(), in_datacenters(std::vector<std::string>{"east"}).attribute);

  const Version version = Version::parse("1.2.3-rc.1").value();
  show("versions", version.numbers[2], version.prerelease[0], std::is_lt(version.compare(*Version::parse("1.2.3"))),
       VersionRange::parse(">= 1.2", VersionRange::Prereleases::Ordered)->contains(version),
       VersionRange::parse(">= 1.2", VersionRange::Prereleases::OptIn)->contains(version));

  const auto lookup = [](const std::string& name) { return name == "A" ? std::optional(lower("X")) : std::nullopt; };
  show("references", fill_references("${A} ${B}", lookup), node_fact("meta.rack"), signal_named("SIGKILL").value());

  const std::string token =
      with_fingerprint("berth_read_" + std::string(kTokenSecretLength, '0'), std::string(64, 'f'));
  show("tokens", has_shape_of_token(token), fingerprint_in(token).size(), without_fingerprint(token).size());

  Random random(1);
  show("random", random.below(100));
  show("random", random.between(5, 9), Random(2).percent(100));
}

void configuration() {
  Strategy strategy{.preset = parse_preset("binpack").value(), .custom = false};
  show("strategy", strategy.name(), strategy.packs(), strategy.scores_after_placing(),
       strategy.weights == weights_of(Preset::Binpack));
  show("strategy", strategy.set_weight("cpu", 1).has_value());

  Config config = with_settings({}, Settings{{"liveness.dead_after", "2m"}}).value();
  show("config", set_value(config, "scheduling.algorithm", "binpack").has_value(), setting_key("scheduler").value());
  show("config", settings_of(config).at("liveness.dead_after"), with_file(config, {}, {}).value() == config);
  const SchedulingConfig& s = config.scheduling;
  exist(s.strategy, s.prefer_distinct_nodes, s.node_limit, s.rebalance_threshold, s.rebalance_interval,
        s.min_instances_for_rebalance, s.max_instances_per_node, s.memory_headroom, s.cpu_headroom_percent);
  const LivenessConfig& l = config.liveness;
  exist(l.heartbeat, l.check, l.not_ready_after, l.dead_after, l.mass_failure_hold);
}

/// Designated initialisers also hold the members to their order.
Spec full_spec() {
  const HealthCheck check{
      .path = "/", .tcp = false, .command = {}, .interval = 1s, .timeout = 1s, .retries = 1, .start_period = 1s};
  const PodTemplate pod{
      .image = "app:1",
      .command = {"serve"},
      .env = {{"A", "b"}},
      .secrets = {"KEY"},
      .user = "app",
      .ports = {Port{.port = 443, .host = 8443}},
      .volumes = {Mount{.name = "data", .path = "", .mount = "/d", .readonly = false, .scratch = false}},
      .resources = {.cpu = {1000}, .memory = {1 << 30}},
      .restart = RestartPolicy::OnFailure,
      .retries = 1,
      .stop_grace = 1s,
      .healthcheck = check,
      .stop_delay = 1s,
      .args = {"${meta.nothing}"},
      .expand = true,
      .directories = {"cache"},
      .stop_signal = "SIGINT"};
  const Rules rules{.datacenters = {"east"},
                    .node_pool = "default",
                    .constraints = {{"rack", Operator::IsSet, {}}},
                    .affinities = {Affinity{.condition = {"rack", Operator::Equal, {"b"}}, .weight = 10}},
                    .spreads = {Spread{.attribute = "rack", .weight = 50, .targets = {}, .max_skew = 2}},
                    .max_per = {{"node", 1}, {"rack", 2}},
                    .node_preference = "nowhere",
                    .preference_required = false,
                    .anti_affinity_group = "front",
                    .prefer_distinct_nodes = true,
                    .strategy = Preset::Spread,
                    .movable = true};
  const UpdatePolicy update{
      .max_surge = 1, .max_unavailable = 0, .min_healthy = 1s, .deadline = 1h, .auto_revert = true};
  return {.project = "shop",
          .name = "web",
          .kind = Kind::Service,
          .replicas = 5,
          .priority = 60,
          .pod = pod,
          .rules = rules,
          .update = update};
}

void records() {
  const Spec spec = full_spec();
  const std::string key = spec.key();
  show("spec", key, spec.group(), project_in(key), name_in(key), short_key("default/web"), name_of(spec.pod.driver()),
       spec.pod.binds(), spec.pod.volumes[0].binds(), spec == Spec{});

  const auto shared = std::make_shared<const PodTemplate>(spec.pod);
  const Deployment d{.spec = spec, .serial = 1, .version = 2, .highest_version = 2, .templates = {{2, shared}}};
  show("deployment", d.wants_pods(), d.version_to_run(), d.pod(2).image, d == Deployment{});
  exist(d.completed, d.rollout, d.failure, d.watched_until, d.stalled_since, d.stopped, d.removed, d.recovered);

  const Pod p{.id = PodId{7}, .deployment = key, .replica = 0, .version = 2, .state = PodState::Running};
  show("pod", p.name(), pod_id_in(p.name()).value(), p.active(), p.live(), p.pending(), p.finished(), p.held(),
       p.healthy(), p.homeless(), p == Pod{});
  exist(p.cause, p.node, p.home, p.reason, p.since, p.revision, p.volume, p.healthy_since, p.restarts, p.crashes,
        p.inherited, p.left, p.ports, p.arriving, p.replaces, p.replaced_by, p.moved_at, p.evicted, p.lost,
        p.conclusive, Departure{.node = "a", .at = Time{}}, Crashes{.total = 1, .in_a_row = 1});

  Node n{.reported = {.name = "a"}, .relabelled = Labels{{"pool", "apps"}}};
  n.failures.add(Time{});
  show("node", n.name(), n.machine().all_labels().at("pool"), n.failures.at(Time{} + 10min), n == Node{});
  exist(n.agent, n.role, n.status, n.scheduling, n.drain_deadline, n.drain_forced, n.leaving, n.other_pods, n.restored,
        n.failures.sum, n.failures.as_of, DrainOptions{.deadline = 1s, .force = true, .keep_pods = false});

  const Volume volume{.id = VolumeId{3},
                      .deployment = key,
                      .replica = 0,
                      .names = {"data"},
                      .node = "a",
                      .state = VolumeState::Present};
  const Header header{
      .cluster = "c", .revision = 1, .serial = 1, .config = {}, .file = {}, .gaps = {Gap{.after = 1, .before = 2}}};
  const Changes changes{.header = header,
                        .nodes = Changes::List<std::string, Node>{{"a", &n}},
                        .deployments = {{key, &d}},
                        .pods = {{p.id, &p}},
                        .volumes = {{volume.id, &volume}}};
  Snapshot snapshot;
  changes.apply_to(snapshot);
  show("snapshot", snapshot.header == header, snapshot.nodes.size(), snapshot.deployments.size(), snapshot.pods.size(),
       snapshot.volumes.at(3).binds());

  const Token token{.id = "1", .name = "wall", .access = Access::Read, .hash = "", .created = {}};
  exist(Credentials{.admin = "", .join = "", .tls_key = "", .tokens = {token}},
        SealedSecret{.key_id = "", .box = "", .updated = {}}, Tally{.placed = 1, .failed = 0, .duration = {}});
  const Event e;
  exist(e.at, e.type, e.node, e.deployment, e.pod, e.message, e.cause);
  const Decision c;
  exist(c.at, c.pod, c.deployment, c.node, c.score, c.cause, c.duration, c.kind, c.ruled, c.explanation, c.reason);
}

void messages() {
  PodOrder o;
  o.pod = std::make_shared<const PodTemplate>();
  exist(o.id, o.name, o.deployment, o.replica, o.kind, o.inherited, o.volume, o.version, o.secrets, o.node);
  PodStatus s;
  exist(s.id, s.healthy, s.restarts, s.reason, s.ports, s == PodStatus{});
  RestartState restarts{.forgiven = false};
  const Duration wait = restarts.ended(o, s, false, 1s).value();
  show("restart", spell(wait), name_of(s.state), s.crashes.total, spell(backoff(4)));

  const Assignment a;
  exist(a.cluster, a.revision, a.heartbeat, a.run, a.stopping, a.delete_volumes, a.term);
  const Report r;
  exist(r.sequence, r.revision, r.pods, r.volumes, r.runs_containers);
  const Hello h;
  exist(h.protocol, h.agent, h.cluster, h.machine, h.report, h.orders);
  const Heartbeat beat{.sequence = 1, .used = {}, .above_request = {PodUse{.id = 1, .use = {}}}};
  const LogPage page{.id = 1, .text = "", .cursor = "", .more = false, .ended = false, .error = ""};
  const LogQuery query{.id = 1, .pod = "", .cursor = "", .tail = 1};
  exist(FromAgent{.hello = h, .report = r, .heartbeat = beat, .log = page},
        FromServer{.assignment = a, .refused = "", .removed = false, .wants_orders = false, .log = query});
}

void scenario() {
  Scenario s;
  Action& a = s.actions.emplace_back(Action{.at = 1min, .verb = Verb::Kill});
  exist(a.nodes, a.matching, a.deployment, a.number, a.span, a.node, a.drastic, a.used, a.joining, a.specs, a.drain,
        a.labels, a.settings, a.network, a.expectations);
  exist(s.nodes, s.config, s.deployments, s.pods, s.start_time, s.batch_time, s.until,
        Network{.lost_percent = 1, .repeated_percent = 1, .delay = 1s},
        Expectation{.measure = Measure::Spread, .subject = "", .label = "", .value = ""},
        PlacedPod{.deployment = "", .replica = 0, .node = "", .pending = false});
  show("scenario", spell(s.end()));
}

Machine machine(const std::string& name, std::int64_t cores) {
  Machine made{.name = name,
               .datacenter = "east",
               .pool = "default",
               .labels = {},
               .capacity = {.cpu = {cores * 1000}, .memory = {std::int64_t{16} << 30}},
               .max_pods = 110,
               .runs_containers = true,
               .address = ""};
  made.set_label("rack", name.substr(0, 1));
  return made;
}

/// Nodes 0 to 3 are open, and node 4 is cordoned.
void add_nodes(Fleet& fleet) {
  fleet.expect(5);
  fleet.add(machine("a1", 16));
  fleet.add(machine("a2", 8));
  fleet.add(machine("b1", 4));
  fleet.add(machine("c1", 2));
  fleet.add(NodeSpec{.machine = machine("c2", 64),
                     .used = {},
                     .pods = 1,
                     .failures = {},
                     .status = NodeStatus::Ready,
                     .cordoned = true});
}

void planning() {
  Fleet fleet(SchedulingConfig{}, Kernel::scalar());
  add_nodes(fleet);
  const Spec spec = full_spec();
  show("idle", idle_rules(fleet, spec).size(), idle_references(fleet, spec).size());

  const PlanOptions options{.seed = 1, .explain = true, .groups = {}, .on_progress = [](std::size_t) {}};
  const Plan plan = place(fleet, std::vector{spec}, options);
  for (std::size_t i = 0; i < plan.placed.size(); ++i) {
    const Plan::Placed& placed = plan.placed[i];
    const Explanation& why = plan.explanations[i];
    const Standing& s = why.ranked.front();
    show("placed", placed.spec, placed.replica, fleet[placed.node].name, placed.nodes_ranked, placed.score, why.line);
    show("standing", s.node, s.crashed_here, s.preferred, s.group_pods, s.zero_shares, s.rule_score, s.affinity,
         s.spreads.at("rack"), s.marks, s.score, s.terms[kCpu], s.pods);
  }
  for (const Plan::Pending& pending : plan.pending) {
    const Shortage& shortage = pending.shortage;
    show("pending", pending.spec, pending.count, shortage.reasons.at("cordoned"), shortage.message.substr(0, 16));
  }
}

void fleet_and_labels() {
  Fleet fleet;
  add_nodes(fleet);
  const PodTemplate pod = full_spec().pod;
  fleet.configure(SchedulingConfig{.max_instances_per_node = 10});
  fleet.describe(1, machine("a2", 12));
  fleet.set_used(0, pod.resources);
  fleet.set_failure(3, 1);
  fleet.set_availability(2, Availability::NotReady);
  fleet.reserve(0, pod, 2);
  fleet.release(0, pod);
  fleet.remove(fleet.find("c2"));
  show("fleet", fleet.size(), fleet.config().max_instances_per_node, fleet.workers().count(), fleet.open().count(),
       fleet.with_containers().count(), fleet.with_slot().count(), fleet.failing().has(3),
       fleet.holding_port(8443).has(0), fleet.room(0, kCpu), fleet.has_room(0, pod), fleet.has_room(1, pod),
       fleet.large_enough({.cpu = {5000}}, fleet.workers()).count());
  show("order", fleet.by_name().front());
  show("order", fleet.order(1) < fleet.order(0));

  const Occupancy& o = fleet[0];
  const Weights weights = weights_of(Preset::Spread);
  show("occupancy", o.name, o.availability == Availability::Open, o.capacity[kCpu], o.reserved[kCpu], o.used[kCpu],
       o.pods, o.max_pods, o.pod_limit, o.failure, o.declares(kCpu), o.free(kCpu), o.free("gpu"), o.taken()[kCpu],
       o.terms(weights)[kLoad], o.cost(weights, kCpu));

  const Probe probe = fleet.probe(Strategy{}, pod.resources);
  const Term need = probe.needs.front();
  exist(probe.base, probe.costs, probe.order, need.column, need.amount, fleet.bounds(Strategy{}, pod.resources));
  const Kernel& kernel = fleet.kernel();
  std::array<double, kBlock> scores{};
  const Bar bar{.score = -1, .order = 0};
  const std::uint64_t fitting = kernel.score_block(probe, 0, bar, scores.data());
  show("kernel", fitting & 15, scores[1] == probe.score(1), bar.beaten_by(0, 0));
  exist(kernel.name, kernel.least(scores.data()), kernel.greatest(scores.data()), Kernel::vector());

  ScoreTable table{Strategy{}};
  table.resize(1);
  table.update_capacity(0, o);
  table.update(0, o);
  table.invalidate_bounds();
  Probe priced;
  table.price(pod.resources, priced);
  exist(table.strategy(), table.bounds(pod.resources, probe.order, kernel));
  show("table", priced.score(0));

  const LabelColumn& racks = fleet.labels().column("rack");
  show("labels", racks.text(racks.of(2)), racks.find("b") == racks.by_node()[2], racks.size(),
       fleet.labels().names().text(1), fleet.labels().matching({"rack", Operator::Equal, {"a"}})->count());
  LabelIndex index;
  index.set(0, machine("a1", 1));
  index.clear(0);
  LabelColumn column;
  column.set(0, "x");
  column.clear(0);
  show("cleared", index.names().of(0), ValueId{column.of(0)});

  NodeSet set = NodeSet::where(5, [](NodeId node) { return node % 2 == 0; });
  set.set(1);
  set.keep(fleet.open());
  set.for_each([](NodeId node) { show("member", node); });
  for_each_bit(set.word(0), [&](unsigned bit) { show("bit", bit, set.blocks()); });
}

void ranking_rule() {
  Fleet fleet;
  add_nodes(fleet);
  const Spec spec = full_spec();
  const Demand demand{.rules = spec.rules, .pod = spec.pod, .kind = spec.kind, .replicas = spec.replicas};
  Ranking ranking(fleet, demand, Census{{0, Presence{.live = 1, .staying = 1, .group = 1}}});
  exist(ranking.fleet(), ranking.demand(), ranking.strategy(), ranking.probe(), ranking.skew_turn(), ranking.unit(),
        ranking.best_rule_score(), ranking.rule_score_reach(), ranking.spread_score(1), ranking.least_zero_shares());

  const Filter& filter = ranking.filter();
  show("filter", filter.eligible().count(), filter.candidates(0), filter.nodes_in_scope(), filter.forbids_any(),
       filter.preferred() == kNoNode, filter.unavailable(4)->check == Check::Cordoned, filter.forbidden(0).has_value(),
       filter.short_of_room(0).has_value(), Filter(fleet, spec.rules, spec.pod).eligible().count());
  const Refusal refusal = ranking.refusal(0).value();
  show("refusal", refusal == Refusal{.check = Check::MaxPer, .index = 0}, refusal.is_for_room(),
       describe(ranking, 0, refusal).empty(), ranking.refusal_if_open(4).has_value(), ranking.capped(0).has_value(),
       ranking.skewed(0).has_value(), ranking.full(0), ranking.crowded(1), ranking.presence(0).live,
       ranking.prefers_distinct_nodes());
  const Ranking::Cap& cap = ranking.caps().front();
  show("cap", cap.index, cap.most, cap.counts[cap.column->of(0)], cap.allows(cap.column->of(0)));

  const Merit merit = ranking.merit(2);
  const Rank rank = ranking.rank(merit);
  show("merit", merit.lead, merit.affinity, merit.marks, merit.score, merit.node, merit.beats(ranking.merit(1, 0.5)),
       reversed(merit).order == -merit.order, ranking.unbeatable_but_for_score(merit));
  show("rank", rank.rule_score > Exact{0}, rank.merit.node, rank.zero_shares, rank.beats(ranking.rank(3)),
       rank.first_difference(ranking.rank(3)), ranking.explain(std::array<NodeId, 2>{2, 3}).line);

  SpreadTally tally(spec.rules.spreads[0], ranking.spreads()[0].column(), filter.eligible());
  tally.set_scale(tally.denominator(), 5);
  tally.add(1, 2);
  show("tally", tally.spread().attribute, tally.is_found(1), tally.count(1), tally.has_share(1), tally.share(1),
       tally.term(1) < tally.best_term(), tally.allows(1));
  exist(tally.reach(), tally.skew_turn());
  for (const SpreadBalance& balance : spread_balance(ranking)) {
    for (const SpreadBalance::Value& value : balance.values)
      show("balance", balance.attribute, value.value, value.pods, value.share);
  }

  ranking.count(2, 1);
  const std::array tenants{Tenant{.node = 0, .replica = 0, .pod = &spec.pod}, Tenant{2, 1, &spec.pod}};
  for (const Tenant& tenant : tenants) fleet.reserve(tenant.node, spec.pod);
  show("leaver", choose_leavers(ranking, tenants, 1).front());
  ranking.count(2, Presence{-1, -1, -1});
  show("shortage", find_shortage(ranking).reasons.at("cordoned"), find_shortage(ranking, fleet.open()).reasons.size());
}

void choosing() {
  Fleet fleet;
  add_nodes(fleet);
  const Spec spec = full_spec();
  Ranking ranking(fleet, {spec.rules, spec.pod, spec.kind, spec.replicas});
  Sampler sampler(1);
  show("sampler", Sampler::size_for(ranking), sampler.draw(ranking, 2, {}).size());
  show("one", choose_one(ranking, sampler, std::array<NodeId, 1>{2})->node, given_node(ranking, 3).node,
       scan_for_best(ranking, 1, {}).front().merit.node);

  const Cells cells(ranking);
  const Cells::Id cell = cells.of(2);
  show("cells", cells.of(0) == cells.of(1), cells.of(0) == cell, cells.size() >= 3, cells.labels().empty());
  std::vector<std::uint32_t> starts;
  show("sorted", sorted_by_value({0, 1, 2}, 2, starts, [](std::uint32_t item) { return item % 2; })[1]);

  Shortlist list(cells, fleet.open(), 2);
  fleet.open().for_each([&](NodeId node) { list.offer(cells.of(node), ranking.merit(node)); });
  exist(list.lowest_bar());
  list.close();
  list.replace_best(cell, std::nullopt);
  list.put_back(cell, ranking.merit(2));
  const std::unique_ptr<Contest> contest = make_knockout(ranking, cells, list, Seeks::Best);
  contest->replace(cell);
  show("contest", list.best(cell)->node, list.ran_short(), contest->first() == cell);
  exist(&Contest::count, &make_ladder, Seeks::Worst);

  Bracket bracket(ranking, cells, scan(ranking, cells, 2, {}), Seeks::Best);
  show("bracket", bracket.winner()->node, bracket.ran_short());
  show("bracket", bracket.leaders(2).back());
  exist(&Bracket::advance);

  Placer placer(ranking, sampler, 3);
  for (int replica = 0; replica < 3; ++replica) {
    const Choice choice = placer.choose(true).value();
    show("choice", choice.node, choice.score, choice.nodes_ranked, choice.explanation.ranked.size());
    fleet.reserve(choice.node, spec.pod);
    placer.placed(choice.node);
  }
}

}  // namespace

int main() {
  enumerations();
  constants();
  values();
  configuration();
  records();
  messages();
  scenario();
  planning();
  fleet_and_labels();
  ranking_rule();
  choosing();
}
