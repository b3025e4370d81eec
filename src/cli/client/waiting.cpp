#include "cli/client/waiting.h"

#include <set>
#include <thread>

#include "cli/terminal/output.h"
#include "cli/terminal/progress.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr Duration kPollEvery = 100ms;

/// The result of one poll of the server.
struct Poll {
  std::string progress;
  /// Set once the wait is over.
  std::optional<Result<Json>> outcome;
  double share = -1;
};

Result<Json> poll(const Arguments& arguments, const std::function<Poll()>& poll_once) {
  Duration timeout = 24h * 3650;
  std::ignore = arguments.read("--timeout", timeout, parse_duration);
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::string told;
  std::optional<ProgressLine> line(std::in_place);
  while (true) {
    Poll seen = poll_once();
    const bool is_news = !seen.progress.empty() && std::exchange(told, seen.progress) != seen.progress;
    line->set(told, seen.share);
    // On a terminal the progress line changes in place, and only its last text is left. A log gets a line for each
    // change.
    const bool stays = line->shows() ? seen.outcome && !told.empty() : is_news;
    if (seen.outcome) line.reset();
    if (stays) {
      std::ignore = std::fflush(stdout);
      fmt::print(stderr, "{}\n", printable(told));
    }
    if (seen.outcome) return std::move(*seen.outcome);
    if (std::chrono::steady_clock::now() >= deadline)
      return fail(ErrorCode::Unavailable, "not done after {}; it carries on: {}", spell(timeout), told);
    std::this_thread::sleep_for(kPollEvery);
  }
}

/// Puts the server's judgement of a deployment into words. `version` is the one that the user is waiting for.
Poll read_outcome(const Json& view, int version, bool to_end) {
  const std::string name = qualified(view, "name");
  const auto number = [&](const char* member) { return view.at(member).get<int>(); };
  const auto give_up = [&](const std::string& why) { return Poll{"", fail(ErrorCode::Conflict, "{}: {}", name, why)}; };
  if (!view.contains("outcome")) return give_up("the server is too old for this client's --wait; upgrade the server");

  const bool has_more_to_run =
      view.at("kind") == "batch" && view.at("stopped") == false && number("running") + number("pending") > 0;
  const std::string outcome = to_end && has_more_to_run ? "in_progress" : text(view.at("outcome"));
  const std::string failure = text(view.at("failure"));
  const bool reverted = number("version") < version;
  if (outcome == "update_failed" || (reverted && !failure.empty())) {
    return give_up(failure + (reverted ? fmt::format("; returning to version {}", number("version")) : "") +
                   "; `berth logs POD` has a pod's output, even once it is gone");
  }
  if (outcome == "stopped") return give_up("it was stopped");
  if (outcome == "failed") return give_up(fmt::format("its pods have failed; see `berth pods {}`", name));
  if (outcome == "crashing") return give_up(fmt::format("its pods keep crashing; see `berth pods {}`", name));

  Poll result{fmt::format("{}: {} of {} {}", name, number("ready"), number("replicas"),
                          view.at("kind") == "batch" ? "finished" : "healthy")};
  result.share = std::min(number("ready"), number("updated")) / std::max(1.0, view.at("replicas").get<double>());
  if (number("updated") < number("replicas"))
    result.progress += fmt::format(", {} at version {}", number("updated"), number("version"));
  if (!text(view.at("blocked")).empty()) result.progress += "; " + text(view.at("blocked"));
  if (outcome == "settled" || outcome == "awaits_promotion") result.outcome = view;
  return result;
}

}  // namespace

Result<Json> wait_for_deployment(const Arguments& arguments, Json deployment) {
  const Client client(arguments);
  const auto path = deployment_path(full_name(deployment, "name"));
  return poll(arguments,
              [&] {
                const auto view = client.get(path);
                return view ? read_outcome(*view, deployment.at("version"), arguments.has("--to-end")) : Poll{"", view};
              })
      .map([&](const Json& view) {
        for (auto& member : deployment.items()) {
          if (view.contains(member.key())) member.value() = view.at(member.key());
        }
        return deployment;
      });
}

Result<> wait_for_moves(const Arguments& arguments, const Json& moves) {
  std::set<std::string> keys;
  for (const Json& move : moves) keys.insert(full_name(move, "deployment"));
  for (const std::string& key : keys) {
    const auto view = Client(arguments).get(deployment_path(key)).and_then([&](const Json& now) {
      return wait_for_deployment(arguments, now);
    });
    if (!view) return propagate(view);
  }
  return {};
}

Result<Json> wait_for_drain(const Arguments& arguments, const std::string& node) {
  const Client client(arguments);
  double most = 1;
  return poll(arguments, [&]() -> Poll {
    const auto view = client.get({"nodes", node});
    if (!view) return {"", view.error().code == ErrorCode::NotFound ? Json{{"name", node}, {"removed", true}} : view};
    if (view->at("scheduling") == "drained") return {node + ": 0 pods left", view};
    if (view->at("scheduling") != "draining")
      return {"", fail(ErrorCode::Conflict, "the drain of {} was called off", node)};
    const double left = view->at("pods");
    most = std::max(most, left);
    return {fmt::format("{}: {} left", node, counted(view->at("pods"), "pod")), std::nullopt, 1 - left / most};
  });
}

Result<Json> wait_for_removal(const Arguments& arguments, const Json& removed) {
  const Client client(arguments);
  const std::string name = qualified(removed, "name");
  return poll(arguments, [&]() -> Poll {
    const auto pods = client.get({"pods"}, {{"deployment", full_name(removed, "name")}});
    if (!pods && pods.error().code != ErrorCode::NotFound) return {"", pods};
    const auto left = std::ranges::count_if(pods.value_or(Json::array()),
                                            [](const Json& pod) { return pod.at("state") == "Stopping"; });
    if (left == 0) return {name + ": 0 pods left", removed};
    return {fmt::format("{}: {} left", name, counted(left, "pod")), std::nullopt};
  });
}

Parameter timeout_option() { return {"--timeout", "DURATION", "Give up waiting after this long"}; }

Result<> check_timeout(const Arguments& arguments) {
  Duration timeout;
  return arguments.read("--timeout", timeout, parse_duration);
}

}  // namespace berth::cli
