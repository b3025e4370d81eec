#include <random>
#include <set>

#include "cli/client/client.h"
#include "cli/client/several_names.h"
#include "cli/client/waiting.h"
#include "cli/commands/commands.h"
#include "cli/options/common_options.h"
#include "cli/options/spec_files.h"
#include "cli/reports/listings.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/keys/parse_names.h"
#include "formats/spec/write.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::cli {
namespace {

int status_of(const Json& deployment) { return deployment.at("unplaced") > 0 ? kPending : kDone; }

void show_outcome(const Json& view, const std::string& verb) {
  const int replicas = view.at("replicas");
  const int unplaced = view.at("unplaced");
  const int queued = view.value("queued", 0);
  const std::string name = qualified(view, "name");
  if (view.at("stopped") == true) return say("{} {}{}", name, verb, verb == "stopped" ? "" : "; it is stopped");
  if (const std::string next = next_run_of(view); !next.empty()) {
    say("{} {}: version {}; {}", name, verb, text(view.at("version")), next);
  } else if (view.at("state") == "waiting") {
    say("{} {}", name, verb);
  } else {
    say("{} {}: version {}, {} of {} placed", name, verb, text(view.at("version")), replicas - unplaced - queued,
        counted(replicas, "replica"));
  }
  if (queued > 0) say("  {} queued, to run as others finish", queued);
  if (unplaced > 0) say("  {} pending: {}", unplaced, text(view.at("reason")));
  if (!text(view.at("blocked")).empty()) say("  {}", text(view.at("blocked")));
}

void show_changes(const Json& view) {
  for (const Json& change : view.value("changes", Json::array())) say("  {}", change_text(change));
  if (view.value("result", "") == "updated" && view.at("updated") < view.at("replicas"))
    say("  Pods are replaced a few at a time, and each later one is placed when its turn comes.");
}

/// What a dry run would do to pods.
void show_planned_events(const Json& reply) {
  constexpr std::size_t kMostShown = 40;
  std::size_t count = 0;
  for (const Json& event : reply.value("events", Json::array())) {
    if (event.contains("pod") && event.at("type") != "pod_pending" && ++count <= kMostShown)
      say("  {}: {}", qualified(event, "deployment"), text(event.at("message")));
  }
  if (count > kMostShown) say("  and {} more; --json lists all", count - kMostShown);
  if (reply.contains("events")) say("Nothing was changed.");
}

/// A pod waits for a secret that it reads, so these are set only once the deployments have been accepted.
Result<> set_secrets(const Arguments& arguments, const SecretValues& secrets) {
  for (const auto& [key, value] : secrets) {
    const auto set =
        Client(arguments).call("PUT", {"secrets", key.second}, {{"value", value}}, {{"project", key.first}});
    if (!set)
      return fail(set.error().code, "the deployments wait for the secret {}/{}, which was not set: {}", key.first,
                  key.second, set.error().message);
  }
  return {};
}

Result<int> submit(const Arguments& arguments, const ChosenSpecs& chosen) {
  if (const auto timeout = check_timeout(arguments); !timeout) return propagate(timeout);
  Json body = Json::array();
  for (const Spec& spec : chosen.specs) body.push_back(write_spec(spec));
  const bool dry_run = arguments.has("--dry-run");
  Client::Query query;
  if (dry_run) query["dry_run"] = "true";
  if (arguments.has("--all-or-nothing")) query["all_or_nothing"] = "true";
  auto reply = Client(arguments).post({"deploy"}, body, query);
  if (!reply) return propagate(reply);
  if (const auto set = dry_run ? Result<>() : set_secrets(arguments, chosen.secrets); !set) return propagate(set);

  for (const Json& warning : reply->at("warnings")) {
    // What the server finds in reading the request was found in reading the files, and is already shown.
    if (!text(warning).starts_with("request: ")) warn(text(warning));
  }
  if (!arguments.json()) {
    for (const Json& view : reply->at("deployments")) {
      show_outcome(view, (dry_run ? "would be " : "") + text(view.at("result")));
      show_changes(view);
    }
    show_planned_events(*reply);
  }
  int status = kDone;
  for (Json& view : reply->at("deployments")) {
    if (arguments.has("--wait") && !dry_run) {
      auto settled = wait_for_deployment(arguments, view);
      if (!settled) return propagate(settled);
      view = std::move(*settled);
    }
    status = std::max(status, status_of(view));
  }
  if (arguments.json()) print_json(*reply);
  return status;
}

/// Nomad stops a group that has been taken out of its job. Berth removes nothing unasked.
void warn_of_dropped_groups(const Arguments& arguments, const std::vector<Spec>& specs,
                            const std::set<std::string>& jobs) {
  if (jobs.empty()) return;
  std::set<std::string> keys;
  for (const Spec& spec : specs) keys.insert(spec.key());
  for (const Json& view : Client(arguments).get({"deployments"}).value_or(Json::array())) {
    const std::string key = full_name(view, "name");
    if (jobs.contains(text(view.at("project"))) && view.value("run_of", Json()).is_null() && !keys.contains(key))
      warn(fmt::format("{0} is not in the job, and stays; `berth rm {0}` removes it", key));
  }
}

Result<int> deploy_command(const Arguments& arguments) {
  return chosen_specs(arguments, Purpose::Run).and_then([&](const ChosenSpecs& chosen) {
    return submit(arguments, chosen).map([&](int status) {
      warn_of_dropped_groups(arguments, chosen.specs, chosen.job_projects);
      return status;
    });
  });
}

Result<int> create_command(const Arguments& arguments) {
  Spec spec{.name = fmt::format("app-{:06x}", std::random_device()() % 0x1000000)};
  spec.pod.command = arguments.all("--");
  if (spec.pod.command.empty() && !arguments.has("--image"))
    return invalid("give --image, or a command after --, as in `berth create -- sleep 600`");
  const auto strength = [&](const std::string& word) -> Result<bool> {
    if (!arguments.has("--node-preference")) return invalid("needs --node-preference");
    return Reader::choice(word, names("preferred", "required")).map([](std::size_t index) { return index == 1; });
  };
  return arguments.read("--name", spec.name, parse_dns_name)
      .and_then([&] { return arguments.read("--project", spec.project, parse_dns_name); })
      .and_then([&] { return arguments.read("--image", spec.pod.image, parse_image); })
      .and_then([&] {
        return arguments.read("--replicas", spec.replicas,
                              [](const std::string& n) { return parse_whole(n, 0, limits::kReplicas); });
      })
      .and_then([&] { return arguments.read("--cpu", spec.pod.resources.cpu, parse_cpu); })
      .and_then([&] { return arguments.read("--memory", spec.pod.resources.memory, parse_size); })
      .and_then([&] { return arguments.read("--node-preference", spec.rules.node_preference, check_name); })
      .and_then([&] { return arguments.read("--node-preference-strength", spec.rules.preference_required, strength); })
      .and_then([&] { return arguments.read("--anti-affinity-group", spec.rules.anti_affinity_group, check_name); })
      .and_then([&]() -> Result<int> {
        if (!Client(arguments).get(deployment_path(spec.key()))) return submit(arguments, {.specs = {spec}});
        return fail(ErrorCode::Conflict,
                    "{} exists already; change it with `berth deploy` or `berth scale`, or remove it",
                    short_key(spec.key()));
      });
}

Result<int> act(const Arguments& arguments, const std::string& action, const std::string& verb, const Json& body = {}) {
  const bool dry_run = arguments.has("--dry-run");
  const Client::Query query = dry_run ? Client::Query{{"dry_run", "true"}} : Client::Query{};
  auto reply = check_timeout(arguments).and_then(
      [&] { return Client(arguments).post(deployment_path(arguments.get("DEPLOYMENT"), action), body, query); });
  if (reply && !arguments.json()) {
    show_outcome(*reply, (dry_run ? "would be " : "") + verb);
    if (action == "rollback") show_changes(*reply);
    show_planned_events(*reply);
  }
  if (reply && arguments.has("--wait") && !dry_run) reply = wait_for_deployment(arguments, *reply);
  if (reply && arguments.json()) print_json(*reply);
  return reply.map(status_of);
}

Result<int> scale_command(const Arguments& arguments) {
  const auto replicas = parse_whole(arguments.get("REPLICAS"), 0, limits::kReplicas);
  if (!replicas) return invalid("the number of replicas: {}", replicas.error().message);
  return act(arguments, "scale", "scaled", {{"replicas", *replicas}});
}

Result<int> rollback_command(const Arguments& arguments) {
  int version = 0;
  const auto whole = [](const std::string& text) { return parse_whole(text, 1, std::numeric_limits<int>::max()); };
  return arguments.read("--to", version, whole).and_then([&] {
    return act(arguments, "rollback", arguments.has("--dry-run") ? "rolled back" : "is rolling back",
               version == 0 ? Json() : Json{{"to", version}});
  });
}

Result<> prepare_rollback(const Arguments& arguments) {
  if (arguments.has("--to")) return invalid("--to takes one deployment, since each has its own versions");
  return find_all_deployments(arguments);
}

/// Volumes outlast their deployment, so with `--volumes` a name need not be one's.
Result<> prepare_removal(const Arguments& arguments) {
  const Result<Json> volumes = arguments.has("--volumes") ? Client(arguments).get({"volumes"}) : Json::array();
  if (!volumes) return propagate(volumes);
  Arguments others = arguments;
  std::erase_if(others.given["DEPLOYMENT"], [&](const std::string& name) {
    return std::ranges::any_of(*volumes, [&](const Json& volume) {
      return volume.at("deployment") == name || full_name(volume, "deployment") == name;
    });
  });
  return find_all_deployments(others);
}

Result<int> run_command(const Arguments& arguments) {
  const std::string name = arguments.get("DEPLOYMENT");
  if (name.find('.') != std::string::npos)
    return invalid("{} is not a deployment's name; `berth deploy` takes a file", quote(name));
  Json body{{"parameters", Json::object()}};
  for (const std::string& assignment : arguments.all("--param")) {
    const auto pair = parse_pair(assignment);
    if (!pair) return invalid("--param: {}", pair.error().message);
    body["parameters"][pair->first] = pair->second;
  }
  if (arguments.has("--payload")) {
    const Result<Source> payload = Source::read(arguments.get("--payload"));
    if (!payload) return propagate(payload);
    body["payload"] = payload->text;
  }
  if (parse_or_discard(dump(body)) != body)
    return invalid("a parameter or the payload is not UTF-8 text; encode it first, with base64");
  return act(arguments, "run", "started", body);
}

Result<int> remove_command(const Arguments& arguments) {
  const Client::Query query = arguments.has("--volumes") ? Client::Query{{"volumes", "true"}} : Client::Query{};
  auto removed = check_timeout(arguments).and_then(
      [&] { return Client(arguments).call("DELETE", deployment_path(arguments.get("DEPLOYMENT")), {}, query); });
  if (removed && arguments.has("--wait")) removed = wait_for_removal(arguments, *removed);
  return print_result(arguments, removed, [](const Json& reply) {
    const std::string name = qualified(reply, "name");
    say("{} removed", name);
    if (reply.at("volumes_kept") > 0)
      say("  the volumes of {} are kept; `berth rm --volumes {}` deletes them",
          counted(reply.at("volumes_kept"), "replica"), name);
  });
}

Result<int> deployments_command(const Arguments& arguments) {
  return print_result(arguments, Client(arguments).get({"deployments"}), show_deployment_list);
}

}  // namespace

void add_deployment_commands(Commands& commands) {
  const Parameter name = argument("DEPLOYMENT", "Its name, or project/name");
  const Parameter wait = flag("--wait", "Wait until its pods are healthy");
  const Parameter to_end =
      flag("--to-end", "With --wait: also wait for a batch's pending replicas, and past any that fail");
  const Parameter timeout = timeout_option();
  commands.push_back(
      {"deploy",
       "Create or update deployments",
       {spec_files(), var_option(), var_file_option(), flag("--dry-run", "Show what would happen, and change nothing"),
        flag("--all-or-nothing", "Refuse if any replica would be left pending"), wait, to_end, timeout},
       deploy_command});
  commands.push_back({"create",
                      "Create a deployment without a file: berth create [OPTIONS] -- COMMAND...",
                      {{"--name", "NAME", "Its name (default: a made-up one)"},
                       {"--project", "NAME", "Its project (default default)"},
                       {"--image", "IMAGE", "A container image"},
                       {"--replicas", "N", "Default 1"},
                       {"--cpu", "CORES", "The CPU that each pod asks for"},
                       {"--memory", "SIZE", "The memory that each pod asks for, such as 256m"},
                       {"--node-preference", "NODE", "The node to prefer"},
                       {"--node-preference-strength", "WORD", "preferred (default) or required"},
                       {"--anti-affinity-group", "NAME", "Keep away from the other pods of this group"},
                       wait,
                       timeout},
                      create_command});
  commands.push_back({"deployments", "List the deployments", {}, deployments_command});
  commands.push_back({"scale",
                      "Set the number of replicas",
                      {name, argument("REPLICAS", "How many"),
                       flag("--dry-run", "Show what would happen, and change nothing"), wait, timeout},
                      scale_command});
  const Parameter each = argument("DEPLOYMENT", "Their names, or project/name", Parameter::Use::Each);
  const auto add_for_each = [&](Command command) {
    commands.push_back(prepared_by(find_all_deployments, std::move(command)));
  };
  add_for_each({"stop", "Stop a deployment's pods, and keep the deployment", {each}, [](const Arguments& a) {
                  return act(a, "stop", "stopped");
                }});
  add_for_each({"start", "Start a stopped deployment", {each, wait, timeout}, [](const Arguments& a) {
                  return act(a, "start", "started");
                }});
  add_for_each({"restart", "Replace every pod, as an update does", {each, wait, timeout}, [](const Arguments& a) {
                  return act(a, "restart", "is restarting");
                }});
  commands.push_back(prepared_by(prepare_rollback, {"rollback",
                                                    "Return to the last version that completed, or to another",
                                                    {each,
                                                     {"--to", "N", "A version that `berth history` lists"},
                                                     flag("--dry-run", "Show what would happen, and change nothing"),
                                                     wait,
                                                     timeout},
                                                    rollback_command}));
  add_for_each({"promote",
                "Let a version whose canaries are healthy replace every pod",
                {each, wait, timeout},
                [](const Arguments& a) { return act(a, "promote", "is promoted"); }});
  commands.push_back({"run",
                      "Start a run of a deployment that has a schedule or parameters",
                      {name,
                       {"--param", "NAME=VALUE", "A parameter; may be repeated", Parameter::Use::Repeated},
                       {"--payload", "FILE", "Its payload; - is standard input"},
                       flag("--wait", "Wait until the run has finished"),
                       timeout},
                      run_command});
  add_for_each(
      {"retry", "Run again the replicas that have failed", {each, wait, to_end, timeout}, [](const Arguments& a) {
         return act(a, "retry", "is retried");
       }});
  commands.push_back(prepared_by(prepare_removal, {"rm",
                                                   "Remove a deployment",
                                                   {each, flag("--volumes", "Delete its volumes' data too"),
                                                    flag("--wait", "Wait until its pods have stopped"), timeout},
                                                   remove_command}));
}

}  // namespace berth::cli
