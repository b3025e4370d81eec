#include "formats/spec/read_trace.h"

#include <algorithm>

#include "formats/document/csv_table.h"
#include "formats/keys/deployment_keys.h"
#include "formats/spec/read_specs.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr auto kTimeColumns = names("arrival", "creation_time", "duration", "deletion_time");

struct Times {
  Duration arrival{};
  Duration running{};
};

/// Bare seconds may be counted from any moment, such as 1970.
Result<Duration> parse_moment(std::string_view text) {
  const std::optional<double> number = to_number(text);
  if (!(number >= 0 && number < 1e12)) return parse_duration(text);
  return std::chrono::round<Duration>(std::chrono::duration<double>(*number));
}

/// One for each row.
Result<std::vector<Times>> times_in(const Document& document) {
  Reader in(document);
  CsvTable table(in, {"name"});
  const auto arrival = table.find("arrival") ? table.find("arrival") : table.find("creation_time");
  const auto running = table.find("duration") ? table.find("duration") : table.find("deletion_time");
  if (!arrival || !running)
    return invalid("{}: a trace needs the columns arrival and duration, or creation_time and deletion_time",
                   document.name());
  std::vector<Times> all;
  for (const Value& row : table.rows()) {
    Times& times = all.emplace_back();
    for (const auto& [column, time] : {std::pair(*arrival, &times.arrival), std::pair(*running, &times.running)}) {
      table.require(row, column);
      table.parse(row, column, *time, parse_moment);
    }
    if (!table.find("duration")) times.running -= times.arrival;
    if (times.running < Duration{} && in.problems() == 0) table.problem(row, *running, "is before the row's arrival");
  }
  return in.result().map([&] { return std::move(all); });
}

}  // namespace

Result<> read_trace(Source source, Scenario& scenario, std::vector<std::string>& warnings) {
  source.format = Format::CSV;
  SpecReader reader(Purpose::Plan);
  reader.expect_columns(kTimeColumns);
  const auto times = reader.add(source).and_then([&] { return parse(source); }).and_then(times_in);
  if (!times) return propagate(times);
  warnings.insert(warnings.end(), reader.warnings().begin(), reader.warnings().end());
  const Duration start = std::ranges::min(*times, {}, &Times::arrival).arrival;
  std::map<Duration, std::vector<Spec>> arrivals;
  for (std::size_t row = 0; row < times->size(); ++row) {
    const auto [arrival, running] = (*times)[row];
    Spec& spec = reader.specs()[row];
    if (arrival - start > Scenario::kLongest)
      return invalid("{}: {} arrives past the limit of 366 days", source.name, spec.name);
    keys::set_defaults_of(spec.kind = Kind::Batch, spec);
    scenario.run_times[spec.key()] = running;
    arrivals[arrival - start].push_back(std::move(spec));
  }
  for (auto& [at, specs] : arrivals)
    scenario.actions.push_back({.at = at, .verb = Verb::Deploy, .specs = std::move(specs)});
  std::ranges::stable_sort(scenario.actions, {}, &Action::at);
  return {};
}

}  // namespace berth
