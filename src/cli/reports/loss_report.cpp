#include "cli/reports/loss_report.h"

#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {

Json losses_view(const std::string& label, const std::vector<Loss>& losses) {
  Json view{{"label", label}, {"survives", true}, {"losses", Json::array()}};
  for (const Loss& loss : losses) {
    Json entry{{"value", loss.value}, {"nodes", loss.nodes}, {"survives", true}, {"deployments", Json::array()}};
    for (const Loss::Casualty& casualty : loss.casualties) {
      if (casualty.went_down() || !casualty.recovered) view["survives"] = entry["survives"] = false;
      entry["deployments"].push_back(
          {{"project", project_in(casualty.deployment)},
           {"name", name_in(casualty.deployment)},
           {"before", casualty.before},
           {"least_running", casualty.least},
           {"running", casualty.after},
           {"down", casualty.went_down()},
           {"recovered", casualty.recovered},
           {"recovery_seconds", casualty.recovered ? Json(seconds(casualty.recovery)) : Json()},
           {"reason", casualty.reason}});
    }
    view["losses"].push_back(std::move(entry));
  }
  return view;
}

void show_losses(const std::string& label, const std::vector<Loss>& losses, bool in_pairs) {
  std::vector<std::string> fatal;
  std::map<std::string, std::string> never_ran;
  for (const Loss& loss : losses) {
    const std::string title = fmt::format("Losing {} {} ({})", label, loss.value, counted(loss.nodes, "node"));
    Grid grid({"DEPLOYMENT", ">BEFORE", ">LEAST", ">AFTER", "OUTCOME", "WHY"}, "  ");
    Duration slowest{};
    bool survives = true;
    for (const Loss::Casualty& casualty : loss.casualties) {
      slowest = std::max(slowest, casualty.recovery);
      if (casualty.never_ran()) never_ran.emplace(short_key(casualty.deployment), casualty.reason);
      if (casualty.never_ran() || (casualty.recovered && !casualty.went_down())) continue;
      survives = false;
      const std::string outcome = casualty.recovered && !casualty.has_no_node_left
                                      ? "down for " + spell(casualty.recovery)
                                  : casualty.after == 0 ? "stays down"
                                                        : "does not recover";
      grid.add({std::string(short_key(casualty.deployment)), std::to_string(casualty.before),
                std::to_string(casualty.least), std::to_string(casualty.after), outcome, casualty.reason});
    }
    const auto shaken = std::ranges::count(loss.casualties, false, &Loss::Casualty::never_ran);
    if (!survives) {
      say("{}:", title);
      grid.print();
      fatal.push_back(loss.value);
    } else if (shaken == 0) {
      say("{}: no deployment loses a pod.", title);
    } else {
      say("{}: everything stays up; {} short of pods for up to {}.", title, counted(shaken, "deployment"),
          spell(slowest));
    }
  }
  say("");
  for (const auto& [name, reason] : never_ran) say("{} stays down; {}", name, reason);
  if (fatal.empty())
    return say("Every {}deployment survives the loss of any {} {}.", never_ran.empty() ? "" : "other ",
               in_pairs ? "two values of" : "one", label);
  say("Something goes down or does not recover on losing {} of {}: {} {}.", fatal.size(), losses.size(), label,
      join(fatal, ", "));
}

}  // namespace berth::cli
