#include "cli/client/waiting.h"

#include <set>
#include <thread>

#include "cli/terminal/present.h"
#include "cli/terminal/progress.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr Duration kPollEvery = 100ms;

/// What one look at the server found.
struct Look {
  std::string progress;
  std::optional<Result<Json>> outcome;
  double share = -1;
};

Result<Json> poll(const Arguments& arguments, const std::function<Look()>& look) {
  Duration timeout = 24h * 3650;
  std::ignore = arguments.read("--timeout", timeout, parse_duration);
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::string told;
  std::optional<ProgressLine> line(std::in_place);
  while (true) {
    Look seen = look();
    const bool is_news = !seen.progress.empty() && std::exchange(told, seen.progress) != seen.progress;
    line->set(told, seen.share);
    // A terminal keeps only the last line, and a log gets each.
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

Look judge(const Json& view, int version) {
  const std::string name = qualified(view, "name");
  const auto number = [&](const char* member) { return view.at(member).get<int>(); };
  const bool batch = view.at("kind") == "batch";
  const int done = number("succeeded") + (batch ? 0 : number("healthy"));
  Look look{fmt::format("{}: {} of {} {}", name, done, number("replicas"), batch ? "finished" : "healthy")};
  look.share = std::min(done, number("updated")) / std::max(1.0, view.at("replicas").get<double>());
  if (number("updated") < number("replicas"))
    look.progress += fmt::format(", {} at version {}", number("updated"), number("version"));
  if (!text(view.at("blocked")).empty()) look.progress += "; " + text(view.at("blocked"));

  const auto give_up = [&](const std::string& why) { look = {"", fail(ErrorCode::Conflict, "{}: {}", name, why)}; };
  const bool rolling =
      (number("updated") < number("replicas") && view.at("rollout") != "complete") || number("moving") > 0;
  if (view.at("rollout") == "failed" || (number("version") < version && !text(view.at("failure")).empty())) {
    give_up(text(view.at("failure")) +
            (number("version") < version ? fmt::format("; returning to version {}", number("version")) : "") +
            "; `berth logs POD` has a pod's output, even once it is gone");
  } else if (view.at("stopped") == true) {
    give_up("it was stopped");
  } else if (!rolling && (number("failed") > 0 || (number("crashing") > 0 && !batch))) {
    give_up(
        fmt::format("its pods {}; see `berth pods {}`", number("failed") > 0 ? "have failed" : "keep crashing", name));
  } else if (!rolling && done + number("unplaced") >= number("replicas") && (!batch || number("running") == 0)) {
    look.outcome = view;
  }
  return look;
}

}  // namespace

Result<Json> wait_for_deployment(const Arguments& arguments, Json deployment) {
  const Client client(arguments);
  const auto path = deployment_path(full_name(deployment, "name"));
  return poll(arguments,
              [&] {
                const auto view = client.get(path);
                return view ? judge(*view, deployment.at("version")) : Look{"", view};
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
  return poll(arguments, [&]() -> Look {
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
  return poll(arguments, [&]() -> Look {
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
