#include "cli/reports/size_report.h"

#include "cli/reports/loss_report.h"
#include "cli/terminal/terminal.h"
#include "formats/spec/write.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::size_t kMostNamedInALine = 10;

std::string money(double amount) {
  return amount >= 100 ? fmt::format("{:.2f}", amount) : fmt::format("{:.5g}", amount);
}

std::string some_of(const std::vector<std::string>& all) {
  const std::size_t named = std::min(all.size(), kMostNamedInALine);
  return join(std::span(all).first(named), ", ") +
         (named < all.size() ? fmt::format(", and {} more", all.size() - named) : "");
}

void show_today(const Sizing& sizing) {
  if (!sizing.today_falls_short.empty()) return say("Today's nodes are not enough for {}", sizing.today_falls_short);
  if (sizing.spare.empty()) return say("None of today's nodes could go.");
  say("Of today's nodes, {} could go: {}.", sizing.spare.size(), some_of(sizing.spare));
}

void show_rehearsed_loss(const std::string& label, const Loss& loss) {
  Duration slowest{};
  std::vector<std::string> down;
  for (const Loss::Casualty& casualty : loss.casualties) {
    if (!casualty.recovered || casualty.has_no_node_left) continue;
    slowest = std::max(slowest, casualty.recovery);
    if (casualty.went_down()) down.emplace_back(short_key(casualty.deployment));
  }
  say("  Losing {} {} ({}): {}.", label, loss.value, counted(loss.nodes, "node"),
      slowest == Duration{} ? "no pod is replaced" : "pods are replaced within " + spell(slowest));
  if (!down.empty()) say("    Down meanwhile, with all their pods there: {}", some_of(down));
}

}  // namespace

Json sizing_view(const std::string& label, const Sizing& sizing) {
  Json view{{"kind", "size"},
            {"survive", label.empty() ? Json() : Json(label)},
            {"cost", tidy(sizing.cost)},
            {"lower_bound", tidy(sizing.lower_bound)},
            {"buy", Json::array()},
            {"cannot_recover", Json::array()},
            {"spare", sizing.spare},
            {"today_falls_short", sizing.today_falls_short},
            {"losses", losses_view(label, sizing.losses)["losses"]},
            {"nodes", Json::array()}};
  for (const Sizing::Purchase& each : sizing.purchases) {
    view["buy"].push_back({{"type", each.type},
                           {"zone", each.zone.empty() ? Json() : Json(each.zone)},
                           {"count", each.count},
                           {"price", each.price}});
  }
  for (const auto& [key, reason] : sizing.excused)
    view["cannot_recover"].push_back({{"project", project_in(key)}, {"name", name_in(key)}, {"reason", reason}});
  std::ranges::transform(sizing.nodes, std::back_inserter(view["nodes"]), write_node);
  return view;
}

void show_sizing(const std::string& label, const Sizing& sizing) {
  Grid grid({"TYPE", "WHERE", ">COUNT", ">PRICE", ">COST"});
  for (const Sizing::Purchase& each : sizing.purchases) {
    grid.add({each.type, each.zone.empty() ? "-" : each.zone, std::to_string(each.count), money(each.price),
              money(each.price * each.count)});
  }
  grid.print();
  say("");
  say("{} for {}. No mix can cost less than {}.", counted(std::ssize(sizing.nodes), "node"), money(sizing.cost),
      money(sizing.lower_bound));
  show_today(sizing);
  for (const auto& [key, reason] : sizing.excused) say("No machines make {} recover: {}", short_key(key), reason);
  if (sizing.losses.empty()) return;
  say("");
  say("Rehearsed on the new nodes:");
  for (const Loss& loss : sizing.losses) show_rehearsed_loss(label, loss);
}

}  // namespace berth::cli
