#include "cli/reports/listings.h"

#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {

std::string tally(const Json& counts) {
  std::vector<std::string> parts;
  for (const auto& count : counts.items()) {
    if (count.value() != 0) parts.push_back(text(count.value()) + ' ' + count.key());
  }
  return parts.empty() ? "none" : join(parts, ", ");
}

std::string next_run_of(const Json& view) {
  if (view.value("runs", Json()).is_null() || view.at("stopped") == true) return "";
  const Json& next = view.at("next_run");
  return next.is_null() ? fmt::format("`berth run {}` starts a run", qualified(view, "name"))
                        : fmt::format("next run at {} UTC", clock_time(next));
}

namespace {

std::string note_of(const Json& view) {
  const std::string finished =
      view.at("kind") != "batch" || (view.at("succeeded") == 0 && view.at("failed") == 0)
          ? ""
          : fmt::format("{} finished, {} failed", text(view.at("succeeded")), text(view.at("failed")));
  for (const char* note : {"reason", "blocked", "failure"}) {
    if (!text(view.at(note)).empty()) return finished + (finished.empty() ? "" : "; ") + text(view.at(note));
  }
  if (const Json warnings = view.value("warnings", Json::array()); !warnings.empty()) {
    const std::string warning = text(warnings.front());
    return finished + (finished.empty() ? "" : "; ") + warning.substr(warning.find(": ") + 2);  // Less its name.
  }
  if (const Json autoscale = view.value("autoscale", Json()); !autoscale.is_null()) return text(autoscale.at("note"));
  return finished + next_run_of(view);
}

}  // namespace

void show_deployment_list(const Json& list) {
  if (list.empty()) return say("No deployments. Start one with `berth deploy FILE` or `berth create -- COMMAND`.");
  Grid grid({"NAME", "KIND", ">REPLICAS", ">RUNNING", ">PENDING", ">VERSION", "STATE", "NOTE"});
  for (const Json& view : list) {
    grid.add({qualified(view, "name"), text(view.at("kind")), text(view.at("replicas")), text(view.at("running")),
              text(view.at("pending")), text(view.at("version")), text(view.at("state")), note_of(view)});
  }
  grid.print();
}

void show_event(const Json& event) {
  const std::string subject = event.contains("pod")          ? text(event.at("pod"))
                              : event.contains("deployment") ? qualified(event, "deployment")
                                                             : event.value("node", "cluster");
  say("{}  {:<18}  {}: {}{}", clock_time(event.at("time")), text(event.at("type")), subject, text(event.at("message")),
      event.contains("by") && !event.contains("pod") ? " (by " + text(event.at("by")) + ')' : "");
}

}  // namespace berth::cli
