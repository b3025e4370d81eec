#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/reports/show_explanation.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::size_t kMostExplained = 10;

void show_why(const Json& answer, ExplanationPrinter& printer) {
  const Json& pod = answer.at("pod");
  const std::string subject =
      fmt::format("{} ({} replica {})", text(pod.at("id")), qualified(pod, "deployment"), text(pod.at("replica")));
  if (const Json& pending = answer.at("pending"); !pending.is_null()) {
    say("{} is Pending: {}", subject, pending.value("summary", text(pending.at("message"))));
    if (const std::string remedy = pending.value("remedy", ""); !remedy.empty()) say("  {}", remedy);
    return;
  }
  say("{} is {} on {}{}{}", subject, text(pod.at("state")), text(pod.at("node")),
      text(pod.at("reason")).empty() ? "" : ": ", text(pod.at("reason")));
  if (const Json& decision = answer.at("decision"); !decision.is_null()) {
    say("  Placed at {} UTC ({}), in {}{}", clock_time(decision.at("time")), text(decision.at("cause")),
        microseconds(decision.at("duration_us")),
        decision.at("score").is_null() ? ". In single mode nothing is scored." : ":");
  }
  if (answer.at("explanation").is_null()) return;
  if (answer.at("recorded") == false) say("  The history has no ranking for it. Placed afresh now, it would rank so:");
  printer.show(answer.at("explanation"));
}

void end_with_legend(const ExplanationPrinter& printer) {
  if (!printer.has_legend()) return;
  say("");
  printer.show_legend();
}

void show_pod_explanation(const Json& answer) {
  ExplanationPrinter printer;
  show_why(answer, printer);
  end_with_legend(printer);
}

std::string counts_of(const Json& view) {
  const std::string replicas = counted(view.at("replicas"), "replica");
  if (view.at("stopped") == true) return "stopped, with " + replicas;
  if (view.at("kind") != "batch")
    return fmt::format("{} of {} running, {} pending", text(view.at("running")), replicas, text(view.at("pending")));
  std::string counts = fmt::format("{} of {} finished", text(view.value("ready", view.at("succeeded"))), replicas);
  for (const char* state : {"failed", "running", "pending"}) {
    if (view.at(state) != 0) counts += fmt::format(", {} {}", text(view.at(state)), state);
  }
  return counts;
}

Result<Json> explain_deployment(const Client& client, Json deployment) {
  const auto pods = client.get({"pods"}, {{"deployment", full_name(deployment, "name")}});
  if (!pods) return propagate(pods);
  // Pending pods mostly share one reason, so one of each is enough; and they come first.
  std::vector<const Json*> chosen;
  for (const Json& pod : *pods) {
    const auto alike = [&](const Json* other) { return other->at("reason") == pod.at("reason"); };
    if (pod.at("state") == "Pending" && chosen.size() < kMostExplained && std::ranges::none_of(chosen, alike))
      chosen.push_back(&pod);
  }
  for (const Json& pod : *pods) {
    if (pod.at("state") != "Pending" && chosen.size() < kMostExplained) chosen.push_back(&pod);
  }
  Json answer{
      {"deployment", std::move(deployment)}, {"pods", Json::array()}, {"more_pods", pods->size() - chosen.size()}};
  for (const Json* pod : chosen) {
    if (auto explained = client.get({"pods", text(pod->at("id")), "explain"}))
      answer["pods"].push_back(std::move(*explained));
  }
  return answer;
}

void show_deployment_explanation(const Json& answer) {
  const Json& view = answer.at("deployment");
  const std::string name = qualified(view, "name");
  say("{}: {}, at version {}", name, counts_of(view), text(view.at("version")));
  for (const char* note : {"failure", "blocked"}) {
    if (!text(view.at(note)).empty()) say("  {}", text(view.at(note)));
  }
  for (const Json& warning : view.value("warnings", Json::array())) say("  {}", text(warning));
  show_balances(view.at("spreads"), name);
  ExplanationPrinter printer;
  for (const Json& pod : answer.at("pods")) {
    say("");
    show_why(pod, printer);
  }
  end_with_legend(printer);
  if (answer.at("more_pods") == 0) return;
  say("");
  say("And {}; `berth explain POD` shows any one.", counted(answer.at("more_pods"), "more pod"));
}

Result<int> explain_command(const Arguments& arguments) {
  const Client client(arguments);
  const std::string name = arguments.get("NAME");
  const auto deployment = client.get(deployment_path(name));
  if (deployment) return print_result(arguments, explain_deployment(client, *deployment), show_deployment_explanation);
  if (deployment.error().code != ErrorCode::NotFound) return propagate(deployment);
  const auto pod = client.get({"pods", name, "explain"});
  if (!pod && pod.error().code == ErrorCode::NotFound) return no_deployment_or_pod(name);
  return print_result(arguments, pod, show_pod_explanation);
}

}  // namespace

void add_explain_command(Commands& commands) {
  commands.push_back({"explain",
                      "Tell why a pod is where it is, or why it is pending",
                      {argument("NAME", "A pod's id, or a deployment")},
                      explain_command});
}

}  // namespace berth::cli
