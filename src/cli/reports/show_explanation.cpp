#include "cli/reports/show_explanation.h"

#include <algorithm>
#include <cmath>

#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::size_t kMostValuesShown = 12;

struct Column {
  std::string title;
  Json::json_pointer member;
  bool always = false;
};

std::vector<Column> columns_for(const Json& winner) {
  using Pointer = Json::json_pointer;
  std::vector<Column> columns{{"CRASHED HERE", Pointer("/crashed_here")}, {"PREFERRED", Pointer("/preferred")},
                              {">GROUP PODS", Pointer("/group_pods")},    {">NO SHARE", Pointer("/zero_shares")},
                              {">RULE SCORE", Pointer("/rule_score")},    {">affinity", Pointer("/affinity")}};
  for (const auto& spread : winner.at("spreads").items())
    columns.push_back({">spread:" + spread.key(), Pointer("/spreads") / spread.key()});
  columns.push_back({">MARKS", Pointer("/marks")});
  columns.push_back({">SCORE", Pointer("/score"), true});
  for (const auto& term : winner.at("terms").items())
    columns.push_back({'>' + term.key(), Pointer("/terms") / term.key()});
  columns.push_back({">PODS", Pointer("/pods"), true});
  return columns;
}

std::string cell(const Json& value, const Column& column) {
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (!value.is_number_float()) return text(value);
  const bool of_rules = column.title == ">RULE SCORE" || column.title.starts_with(">spread:");
  return fmt::format("{:.{}f}", value.get<double>(), of_rules ? 2 : 5);
}

}  // namespace

void show_explanation(const Json& explanation, const std::string& indent) {
  const Json& ranked = explanation.at("ranked");
  std::vector<Column> columns = columns_for(ranked.at(0));
  std::erase_if(columns, [&](const Column& column) {
    return !column.always && std::ranges::all_of(ranked, [&](const Json& node) {
      return node.at(column.member) == 0 || node.at(column.member) == false;
    });
  });
  std::vector<std::string> titles{"", "NODE"};
  for (const Column& column : columns) titles.push_back(column.title);
  Grid grid(titles, indent);
  for (const Json& node : ranked) {
    std::vector<std::string> cells{&node == &ranked.front() ? "winner" : "runner-up", text(node.at("node"))};
    for (const Column& column : columns) cells.push_back(cell(node.at(column.member), column));
    grid.add(std::move(cells));
  }
  grid.print();
  if (explanation.at("line") == 0) return say("{}No other node was in the running.", indent);
  say("{}Decided by line {}: {}.", indent, text(explanation.at("line")), text(explanation.at("decided_by")));
  if (explanation.at("line") == 6)
    say("{}A node is marked for holding a replica already, and for recent crashes.", indent);
}

void show_balances(const Json& balances, const std::string& deployment) {
  for (const Json& balance : balances) {
    std::vector<Json> values = balance.at("values");
    if (values.empty()) continue;
    double total = 0;
    for (const Json& value : values) total += value.at("pods").get<double>();
    const auto wanted = [&](const Json& value) { return value.at("share").get<double>() * total; };
    const auto miss = [&](const Json& value) { return std::abs(value.at("pods").get<double>() - wanted(value)); };
    say("");
    say("Spread of {} over {}", deployment, text(balance.at("attribute")));
    const std::size_t hidden = values.size() - std::min(values.size(), kMostValuesShown);
    if (hidden > 0) std::ranges::stable_sort(values, std::greater(), miss);
    Grid grid({"VALUE", ">PODS", ">WANTED"}, "  ");
    for (std::size_t i = 0; i + hidden < values.size(); ++i) {
      const Json& value = values[i];
      grid.add({value.at("value").is_null() ? "(no label)" : text(value.at("value")), text(value.at("pods")),
                fmt::format("{:.1f} ({})", wanted(value), percent(value.at("share")))});
    }
    grid.print();
    if (hidden > 0)
      say("  and {}, none further from its share than these", counted(static_cast<std::int64_t>(hidden), "more value"));
  }
}

}  // namespace berth::cli
