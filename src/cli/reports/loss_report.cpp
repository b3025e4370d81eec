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
  for (const Loss& loss : losses) {
    const std::string title = fmt::format("Losing {} {} ({})", label, loss.value, counted(loss.nodes, "node"));
    Grid grid({"DEPLOYMENT", ">BEFORE", ">LEAST", ">AFTER", "OUTCOME", "WHY"}, "  ");
    Duration slowest{};
    bool survives = true;
    for (const Loss::Casualty& casualty : loss.casualties) {
      slowest = std::max(slowest, casualty.recovery);
      if (casualty.recovered && !casualty.went_down()) continue;
      survives = false;
      const std::string outcome = casualty.recovered    ? "down for " + spell(casualty.recovery)
                                  : casualty.after == 0 ? "stays down"
                                                        : "does not recover";
      grid.add({std::string(short_key(casualty.deployment)), std::to_string(casualty.before),
                std::to_string(casualty.least), std::to_string(casualty.after), outcome, casualty.reason});
    }
    if (!survives) {
      say("{}:", title);
      grid.print();
      fatal.push_back(loss.value);
    } else if (loss.casualties.empty()) {
      say("{}: no deployment loses a pod.", title);
    } else {
      say("{}: everything stays up; {} short of pods for up to {}.", title,
          counted(std::ssize(loss.casualties), "deployment"), spell(slowest));
    }
  }
  say("");
  if (fatal.empty())
    return say("Every deployment survives the loss of any {} {}.", in_pairs ? "two values of" : "one", label);
  say("Something goes down or does not recover on losing {} of {}: {} {}.", fatal.size(), losses.size(), label,
      join(fatal, ", "));
}

}  // namespace berth::cli
