#include "formats/kubernetes/fields.h"

#include <fmt/format.h>

#include "model/limits.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

void add_expression(Reader& in, const Value& expression, std::string attribute, std::vector<Condition>& tests) {
  constexpr auto kWords = names("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt");
  constexpr std::array kOperators{Operator::In,       Operator::NotIn,   Operator::IsSet,
                                  Operator::IsNotSet, Operator::Greater, Operator::Less};
  std::size_t index = 0;
  const auto choose = [&](std::string_view text) { return Reader::choice(text, kWords); };
  if (!in.parse(in.required(expression, "operator"), index, choose)) return;
  Condition test{std::move(attribute), kOperators.at(index), {}};
  for (const Value& value : takes_value(test.op) ? in.items(expression["values"]) : std::span<const Value>())
    test.values.push_back(label_value(in, value));
  if (takes_value(test.op) && test.values.empty()) return in.problem(expression, "needs values");
  if (test.op == Operator::Greater || test.op == Operator::Less) {
    if (test.values.size() > 1 || !to_integer(test.values.front()))
      return in.problem(expression["values"], "must be one whole number");
    // Berth would compare any other label as text, where Kubernetes fails it.
    tests.push_back({test.attribute, Operator::Regexp, {"^[+-]?[0-9]+$"}});
  }
  if (test.op == Operator::In && test.values.size() == 1) test.op = Operator::Equal;
  tests.push_back(std::move(test));
}

void add_expressions(Reader& in, const Value& list, std::vector<Condition>& tests) {
  for (const Value& expression : in.items(list))
    add_expression(in, expression, text_of(in, in.required(expression, "key")), tests);
}

}  // namespace

std::string text_of(Reader& in, const Value& value) {
  std::string text;
  in.read(value, text);
  return text;
}

bool is_true(Reader& in, const Value& value) {
  bool flag = false;
  in.read(value, flag);
  return flag;
}

std::optional<int> whole_of(Reader& in, const Value& value, int least, int most) {
  int number = 0;
  return in.read(value, number, least, most) ? std::optional(number) : std::nullopt;
}

std::string label_value(Reader& in, const Value& value) {
  std::string text = text_of(in, value);
  return text.empty() ? std::string(kEmptyLabel) : text;
}

Labels labels_of(Reader& in, const Value& map) {
  Labels labels;
  for (const Value& label : in.members(map)) labels.emplace(label.key, label_value(in, label));
  return labels;
}

void note_unknown(Reader& in, const Value& map, std::string_view known, Remarks& remarks) {
  for (const Value& member : in.members(map)) {
    if (known.find(fmt::format(" {} ", member.key)) != std::string_view::npos) continue;
    const std::vector<std::string> words = split(known, ' ');
    remarks.insert(fmt::format("{} is not known under {}, and is not used{}", quote(member.key),
                               map.key.empty() ? "a list's item" : printable(map.key),
                               suggestion(member.key, std::vector<std::string_view>(words.begin(), words.end()))));
  }
}

std::string known_words(const Fates& fates) {
  std::vector<std::string> keys = fates.keys();
  std::ranges::sort(keys);
  return fmt::format(" {} ", join(keys, " "));
}

Condition never() { return {"(nothing)", Operator::IsSet, {}}; }

std::vector<Condition> selector_of(Reader& in, const Value& selector) {
  if (!selector) return {never()};
  std::vector<Condition> tests;
  if (!in.map(selector, {"matchLabels", "matchExpressions"})) return tests;
  for (auto& [label, value] : labels_of(in, selector["matchLabels"]))
    tests.push_back({label, Operator::Equal, {value}});
  add_expressions(in, selector["matchExpressions"], tests);
  return tests;
}

std::vector<Condition> node_term_of(Reader& in, const Value& term) {
  std::vector<Condition> tests;
  in.map(term, {"matchExpressions", "matchFields"});
  add_expressions(in, term["matchExpressions"], tests);
  for (const Value& field : in.items(term["matchFields"])) {
    if (field["key"].text != "metadata.name") in.problem(field, "only metadata.name can be tested");
    add_expression(in, field, kNameField, tests);
  }
  if (tests.empty()) tests.push_back(never());
  return tests;
}

Alternatives node_terms_of(Reader& in, const Value& node_selector) {
  Alternatives alternatives;
  if (!in.map(node_selector, {"nodeSelectorTerms"})) return alternatives;
  for (const Value& term : in.items(node_selector["nodeSelectorTerms"])) alternatives.push_back(node_term_of(in, term));
  if (alternatives.empty()) alternatives.push_back({never()});
  return alternatives;
}

int Portion::rounded_up(int whole) const {
  return is_percent ? static_cast<int>((std::int64_t{number} * whole + 99) / 100) : number;
}

int Portion::rounded_down(int whole) const {
  return is_percent ? static_cast<int>(std::int64_t{number} * whole / 100) : number;
}

std::optional<Portion> portion_of(Reader& in, const Value& value) {
  constexpr int kMostPercent = 10'000;
  Portion portion{0, value.text.ends_with('%')};
  const auto parse = [&](std::string_view text) {
    return portion.is_percent ? parse_whole(text.substr(0, text.size() - 1), 0, kMostPercent)
                              : parse_whole(text, 0, limits::kReplicas);
  };
  return in.parse(value, portion.number, parse) ? std::optional(portion) : std::nullopt;
}

}  // namespace berth::kubernetes
