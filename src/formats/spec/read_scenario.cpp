#include "formats/spec/read_scenario.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/keys/resource_keys.h"
#include "formats/keys/syntax.h"
#include "formats/spec/read_config.h"
#include "formats/spec/read_requests.h"
#include "formats/spec/scenario_inventory.h"
#include "model/event.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr int kAny = std::numeric_limits<int>::max();
constexpr Duration kLongest = Scenario::kLongest;

template <class Enum>
std::optional<Enum> read_key(Reader& in, const Value& member) {
  const auto known = named<Enum>(member.key);
  if (!known) in.problem(member, unknown_key(member.key, kNames<Enum>));
  return known;
}

class ScenarioReader {
 public:
  ScenarioReader(Reader& in, ScenarioInventory& inventory) : in_(in), inventory_(inventory) {}

  Scenario read(const Value& root) {
    Scenario scenario;
    if (!in_.map(root,
                 {"nodes", "config", "deployments", "pods", "start_time", "batch_time", "events", "until", "trace"}))
      return scenario;
    scenario.nodes = inventory_.add_nodes(in_.required(root, "nodes"));
    scenario.deployments = inventory_.add_deployments(root["deployments"]);
    if (const auto config = with_file({}, {}, read_settings(in_, root["config"]))) {
      scenario.config = *config;
    } else if (in_.problems() == 0) {
      in_.problem(root["config"], config.error().message);
    }
    read_pods(root["pods"], scenario);
    in_.read(root["start_time"], scenario.start_time);
    in_.read(root["batch_time"], scenario.batch_time);
    if (Duration until; read_time(root["until"], until)) scenario.until = until;

    // In order of time, because an event may name only what is there by then.
    std::vector<std::pair<Duration, const Value*>> events;
    for (const Value& event : in_.items(root["events"])) {
      if (Duration at; !in_.members(event).empty() && read_time(in_.required(event, "at"), at))
        events.emplace_back(at, &event);
    }
    std::ranges::stable_sort(events, {}, [](const auto& event) { return event.first; });
    for (const auto& [at, event] : events) read_event(at, *event, scenario);
    if (root["trace"]) add_trace(root, scenario);
    return scenario;
  }

 private:
  void add_trace(const Value& root, Scenario& scenario) {
    // A trace may last for months. With no events no node falls silent, so nodes need seldom be heard from.
    if (scenario.actions.empty() && !root["config"]["liveness"]) scenario.config.liveness = {6h, 6h, 24h, 24h};
    inventory_.add_trace(root["trace"], scenario);
  }

  bool read_time(const Value& value, Duration& time) {
    if (in_.read(value, time) && time > kLongest) in_.problem(value, "is past the limit of " + spell(kLongest));
    return value.is_scalar();
  }

  void read_pods(const Value& list, Scenario& scenario) {
    std::set<std::pair<std::string, int>> seen;
    for (const Value& item : in_.items(list)) {
      if (!in_.map(item, {"deployment", "replica", "node", "pending"})) continue;
      PlacedPod& pod = scenario.pods.emplace_back();
      pod.deployment = inventory_.deployment(in_.required(item, "deployment"));
      pod.node = inventory_.node(in_.required(item, "node"));
      in_.read(in_.required(item, "replica"), pod.replica, 0, limits::kReplicas);
      in_.read(item["pending"], pod.pending);
      if (!seen.emplace(pod.deployment, pod.replica).second)
        in_.problem(item, fmt::format("replica {} is given twice", pod.replica));
    }
  }

  void read_event(Duration at, const Value& event, Scenario& scenario) {
    if (event.size < 2) in_.problem(event, "says when, but not what happens");
    if (scenario.until && at > *scenario.until)
      in_.problem(event["at"], fmt::format("is after the end, at {}", spell(*scenario.until)));
    for (const Value& member : event.children()) {
      const auto verb = member.key == "at" ? std::nullopt : read_key<Verb>(in_, member);
      if (!verb) continue;
      if (!member && *verb != Verb::Rebalance && *verb != Verb::Network) {
        in_.problem(member, "needs a value");
        continue;
      }
      read_action(member, scenario.actions.emplace_back(Action{at, *verb}));
    }
  }

  void read_action(const Value& value, Action& action) {
    switch (action.verb) {
      case Verb::Use: return read_use(value, action);
      case Verb::Load: return read_load(value, action);
      case Verb::Join: action.joining = inventory_.add_nodes(value); return;
      case Verb::Deploy: action.specs = inventory_.add_deployments(value); return;
      case Verb::Set: action.settings = read_settings(in_, value); return;
      case Verb::RestartServer:
      case Verb::FailStore: read_time(value, action.span); return;
      case Verb::Network: return read_network(value, action.network);
      case Verb::Stop:
      case Verb::Start:
      case Verb::Restart:
      case Verb::Promote:
      case Verb::Retry:
      case Verb::Run:
      case Verb::ChangeInput:
      case Verb::Rollback: action.deployment = inventory_.deployment(value); return;
      case Verb::Crash:
      case Verb::Scale:
      case Verb::Remove:
      case Verb::Migrate: return read_deployment_action(value, action);
      case Verb::Rebalance:
        if (in_.map(value, {"source"})) action.node = inventory_.node(value["source"]);
        return;
      case Verb::Drain:
        action.drain = read_drain_options(in_, value);
        return inventory_.select(value, action, {"deadline", "force", "keep_pods"});
      case Verb::RemoveNode:
        in_.read(value["force"], action.drastic);
        return inventory_.select(value, action, {"force"});
      case Verb::Label:
        if (!in_.map(value, {"node", "labels"})) return;
        if (in_.required(value, "node")) inventory_.select(value["node"], action);
        action.labels = read_label_changes(in_, in_.required(value, "labels"));
        return inventory_.add_labels(action.labels);
      case Verb::Expect: return read_expectations(value, action);
      default: return inventory_.select(value, action);
    }
  }

  void read_use(const Value& value, Action& action) {
    if (in_.members(value).empty()) return;
    if (in_.required(value, "node")) inventory_.select(value["node"], action);
    for (const Value& member : value.children()) {
      if (member.key != "node") keys::ResourceMap::read_member(in_, value, member, action.used);
    }
  }

  void read_load(const Value& value, Action& action) {
    if (!in_.map(value, {"deployment", "name", "cpu", "noise"})) return;
    action.deployment = deployment_in(value);
    in_.parse(in_.required(value, "cpu"), action.load.cpu, parse_cpu);
    in_.parse(value["noise"], action.load.noise_percent,
              [](std::string_view text) { return keys::parse_percent(text, 0, 100); });
  }

  std::string deployment_in(const Value& map) {
    return inventory_.deployment(map["name"] ? map["name"] : in_.required(map, "deployment"));
  }

  void read_network(const Value& value, Network& network) {
    if (!in_.map(value, {"lose", "repeat", "delay"})) return;
    in_.read(value["lose"], network.lost_percent, 0, 100);
    in_.read(value["repeat"], network.repeated_percent, 0, 100);
    read_time(value["delay"], network.delay);
  }

  void read_deployment_action(const Value& value, Action& action) {
    const Verb verb = action.verb;
    if (verb == Verb::Remove && value.is_scalar()) {
      action.deployment = inventory_.deployment(value);
      return;
    }
    const bool is_map =
        verb == Verb::Crash    ? in_.map(value, {"deployment", "name", "version", "after", "failing_checks"})
        : verb == Verb::Scale  ? in_.map(value, {"deployment", "name", "replicas"})
        : verb == Verb::Remove ? in_.map(value, {"deployment", "name", "volumes"})
                               : in_.map(value, {"deployment", "name", "replica", "target", "discard_volumes"});
    if (!is_map) return;
    action.deployment = deployment_in(value);
    if (verb == Verb::Scale) in_.read(in_.required(value, "replicas"), action.number, 0, limits::kReplicas);
    if (verb == Verb::Migrate) in_.read(in_.required(value, "replica"), action.number, 0, limits::kReplicas);
    in_.read(value["version"], action.number, 1, kAny);
    read_time(value["after"], action.span);
    action.node = inventory_.node(value["target"]);
    for (const char* key : {"volumes", "discard_volumes", "failing_checks"}) in_.read(value[key], action.drastic);
  }

  void read_expectations(const Value& value, Action& action) {
    for (const Value& group : in_.members(value)) {
      const auto measure = read_key<Measure>(in_, group);
      if (measure == Measure::Moves) action.expectations.push_back({*measure, "", "", count_in(group)});
      if (!measure || measure == Measure::Moves) continue;
      for (const Value& item : in_.members(group)) read_expectation(*measure, item, action.expectations);
    }
    if (action.expectations.empty() && in_.problems() == 0) in_.problem(value, "expects nothing");
  }

  void read_expectation(Measure measure, const Value& item, std::vector<Expectation>& expectations) {
    const bool of_node = measure == Measure::Status || measure == Measure::Scheduling || measure == Measure::PodsOn;
    if (measure == Measure::Events) read_key<EventType>(in_, item);
    const std::string subject = measure == Measure::Events ? std::string(item.key)
                                : of_node                  ? inventory_.node(item, item.key)
                                                           : inventory_.deployment(item, item.key);
    if (measure == Measure::Spread) {
      for (const Value& label : in_.members(item))
        expectations.push_back({measure, subject, std::string(label.key), counts_in(label)});
    } else {
      const std::string wanted = measure == Measure::Status       ? word_in<NodeStatus>(item)
                                 : measure == Measure::Scheduling ? word_in<Scheduling>(item)
                                                                  : count_in(item);
      expectations.push_back({measure, subject, "", wanted});
    }
  }

  std::string count_in(const Value& value) {
    int count = 0;
    if (!value) in_.problem(value, "needs a number");
    in_.read(value, count, 0, kAny);
    return std::to_string(count);
  }

  std::string counts_in(const Value& list) {
    std::vector<int> counts;
    for (const Value& item : in_.items(list)) in_.read(item, counts.emplace_back(), 0, kAny);
    std::erase(counts, 0);
    std::ranges::sort(counts, std::greater());
    return fmt::format("{}", fmt::join(counts, ", "));
  }

  template <class Enum>
  std::string word_in(const Value& value) {
    Enum word{};
    if (!value) in_.problem(value, "needs a value");
    in_.choose(value, word);
    return std::string(name_of(word));
  }

  Reader& in_;
  ScenarioInventory& inventory_;
};

}  // namespace

Result<Scenario> read_parsed_scenario(const Document& document, const std::filesystem::path& directory,
                                      std::vector<std::string>& warnings, JobInputs* inputs) {
  if (std::ranges::count_if(document.roots(), [](const Value& root) { return static_cast<bool>(root); }) != 1 ||
      !document.roots().front()) {
    return invalid("{}: a scenario is one document, a map with nodes, deployments and events", document.name());
  }
  if (const Value& root = document.roots().front(); root["name"] && !root["nodes"])
    return invalid(
        "{}: is a deployment, and not a scenario; see where it would go with `berth place`, or name it under a "
        "scenario's `deployments`",
        document.name());
  Reader in(document);
  ScenarioInventory inventory(in, directory, warnings, inputs);
  Scenario scenario = ScenarioReader(in, inventory).read(document.roots().front());
  return in.result().map([&] { return std::move(scenario); });
}

Result<Scenario> read_scenario(Source source, const std::filesystem::path& directory,
                               std::vector<std::string>& warnings, JobInputs* inputs) {
  return parse(std::move(source)).and_then([&](const Document& document) {
    return read_parsed_scenario(document, directory, warnings, inputs);
  });
}

}  // namespace berth
