#include "cli/reports/show_explanation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::size_t kMostValuesShown = 12;

/// In the order of the ranking.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kLegend{{
    {"CRASHED HERE", "the replica has had to leave the node; no is better"},
    {"PREFERRED", "it is the node_preference; yes is better"},
    {"GROUP PODS", "the pods of its anti-affinity group; fewer is better"},
    {"NO SHARE", "the spreads that give the node no share; fewer is better"},
    {"RULE SCORE", "the sum of its affinities and spreads, which follow it; higher is better"},
    {"MARKS", "one for having a replica already, and one for recent crashes; fewer is better"},
    {"SCORE", "what the strategy makes of the node's free resources, and then its parts; higher is better"},
    {"PODS", "pods of any kind; fewer is better, and after that the name decides"},
}};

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

void ExplanationPrinter::show(const Json& explanation) {
  for (const Json& sentence : explanation.value("why", Json::array())) say("  {}", text(sentence));
  const Json& ranked = explanation.at("ranked");
  std::vector<Column> columns = columns_for(ranked.at(0));
  std::erase_if(columns, [&](const Column& column) {
    return !column.always && std::ranges::all_of(ranked, [&](const Json& node) {
      return node.at(column.member) == 0 || node.at(column.member) == false;
    });
  });
  std::vector<std::string> titles{"", "NODE"};
  for (const Column& column : columns) {
    titles.push_back(column.title);
    titles_.insert(column.title.substr(column.title.starts_with('>') ? 1 : 0));
  }
  Grid grid(titles, "  ");
  for (const Json& node : ranked) {
    std::vector<std::string> cells{&node == &ranked.front() ? "winner" : "runner-up", text(node.at("node"))};
    for (const Column& column : columns) cells.push_back(cell(node.at(column.member), column));
    grid.add(std::move(cells));
  }
  grid.print();
}

void ExplanationPrinter::show_legend() const {
  say("Nodes are compared on the columns in capitals, from left to right, and the first difference decides.");
  Grid grid({}, "  ");
  for (const auto& [title, meaning] : kLegend) {
    if (titles_.contains(std::string(title))) grid.add({std::string(title), std::string(meaning)});
  }
  grid.print();
}

void show_balances(const Json& balances, const std::string& deployment) {
  for (const Json& balance : balances) {
    std::vector<Json> values = balance.at("values");
    for (const Json& target : balance.value("absent", Json::array())) values.push_back(target);
    if (values.empty()) continue;
    double total = 0;
    for (const Json& value : values) total += value.at("pods").get<double>();
    // An older server gives only the share.
    const auto share = [](const Json& value) { return value.value("wanted", value.at("share").get<double>()); };
    const auto wanted = [&](const Json& value) { return share(value) * total; };
    const auto miss = [&](const Json& value) { return std::abs(value.at("pods").get<double>() - wanted(value)); };
    say("");
    say("Spread of {} over {}", deployment, text(balance.at("attribute")));
    const std::size_t hidden = values.size() - std::min(values.size(), kMostValuesShown);
    if (hidden > 0) std::ranges::stable_sort(values, std::greater(), miss);
    Grid grid({"VALUE", ">PODS", ">WANTED"}, "  ");
    for (std::size_t i = 0; i + hidden < values.size(); ++i) {
      const Json& value = values[i];
      grid.add({value.at("value").is_null() ? "(no label)" : text(value.at("value")), text(value.at("pods")),
                fmt::format("{:.1f} ({})", wanted(value), percent(share(value)))});
    }
    grid.print();
    if (hidden > 0)
      say("  and {}, none further from its share than these", counted(static_cast<std::int64_t>(hidden), "more value"));
    if (const std::string note = balance.value("note", ""); !note.empty()) say("  {}", note);
  }
}

}  // namespace berth::cli
