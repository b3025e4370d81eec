#include "formats/document/csv_table.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr int kMostGpus = 1'000'000;
constexpr std::size_t kLongestTitle = 256;

std::string key_of(std::string_view title) {
  std::string key = lower(title.substr(0, kLongestTitle));
  static const RE2 kGaps("[^\\pL\\pN]+");
  RE2::GlobalReplace(&key, kGaps, "_");
  return join(split(key, '_'), "_");
}

/// Finds the resource and its unit in a title such as `memory_mib` or `Memory (GB)`.
void detect_resource(CsvTable::Column& column) {
  static const RE2 kCpuTitle(
      "(?:num_?|total_)?(?:v?cpus?|cores)(?:_?(?:in_)?(?:cores?|vcpus?|count|(m|mhz|mcpu|milli|millicores?)))?");
  static const RE2 kSizeTitle(
      "(?:total_)?(memory|mem|ram|disk|storage)(?:_(?:size|space|capacity|total))?(?:_?(?:in_)?(?:([kmgt]i?b?|b)|(b)"
      "ytes))?");
  static const RE2 kRateTitle("network(?:_(?:speed|bandwidth))?(?:_?(?:in_)?([kmg])(?:bits?|bps|bit_s))?");
  static const RE2 kGpuTitle("(?:num_?)?gpus?(?:_?count)?");
  // Percentages and bytes a second are not amounts that Berth takes. Only the title, not the key, still shows them.
  if (column.title.find('%') != std::string_view::npos || column.title.find("Bps") != std::string_view::npos) return;
  std::string word;
  std::string unit;
  std::string bytes;
  if (RE2::FullMatch(column.key, kCpuTitle, &unit)) {
    column.resource = "cpu";
    column.unit = unit.empty() ? "" : "m";
  } else if (RE2::FullMatch(column.key, kSizeTitle, &word, &unit, &bytes)) {
    column.resource = word == "disk" || word == "storage" ? "disk" : "memory";
    column.unit = unit + bytes;
  } else if (RE2::FullMatch(column.key, kRateTitle, &unit)) {
    column.resource = "network";
    column.unit = unit.empty() ? "" : unit + "bit";
  } else if (RE2::FullMatch(column.key, kGpuTitle)) {
    column.resource = "gpu";
  }
}

/// Removes thousands separators and makes a decimal comma a point. Fails on a number such as 1,234 that reads both
/// ways.
Result<std::string> plain_number(std::string_view text, bool point_may_group) {
  std::string number(text);
  if (text.find_first_not_of("0123456789") == std::string_view::npos) return number;
  static const RE2 kNoBreakSpace(R"([\x{a0}\x{202f}])");
  RE2::GlobalReplace(&number, kNoBreakSpace, " ");
  static const RE2 kEitherWay(R"([1-9]\d{0,2}([.,])\d{3}(?:[^\d.,].*)?)");
  static const RE2 kGrouped(R"(([1-9]\d{0,2}(?:([.,' \x{2019}])\d{3})+)(?:([.,])(\d+))?([^\d.,].*)?)");
  std::string whole;
  std::string gap;
  std::string mark;
  std::string fraction;
  std::string unit;
  if (RE2::FullMatch(number, kEitherWay, &mark) && (mark == "," || point_may_group)) {
    return invalid(
        "{} could be either of two numbers; write it without a thousands separator, or with fewer or more than three "
        "decimals",
        quote(text));
  }
  if (mark.empty() && RE2::FullMatch(number, kGrouped, &whole, &gap, &mark, &fraction, &unit) && gap != mark) {
    std::erase_if(whole, [](char c) { return c < '0' || c > '9'; });
    return whole + (fraction.empty() ? "" : '.' + fraction) + unit;
  }
  if (std::ranges::count(number, ',') == 1) std::ranges::replace(number, ',', '.');
  return number;
}

}  // namespace

CsvTable::CsvTable(Reader& reader, std::initializer_list<std::string_view> name_keys) : reader_(reader) {
  const auto all = reader.document().roots().front().children();
  const auto widest = all.empty() ? 0 : std::ranges::max(all, {}, &Value::size).size;
  if (widest > limits::kColumns) {
    reader.problem_at(std::ranges::max(all, {}, &Value::size).offset, "row", "more than the limit of 100,000 columns");
    return;
  }
  for (std::size_t row = 0; row < all.size(); ++row) {
    // A row with a single cell is the sheet's title, even if it reads "name".
    if (widest > 1 && std::ranges::count_if(all[row].children(), &Value::is_scalar) == 1) continue;
    for (const std::string_view wanted : name_keys) {
      const auto cells = all[row].children();
      const auto name = std::ranges::find(cells, wanted, [](const Value& title) { return key_of(title.text); });
      if (name == cells.end()) continue;
      name_column_ = name - cells.begin();
      rows_ = all.subspan(row + 1);
      read_header(all[row]);
      refuse_totals();
      return;
    }
    if (row >= 20) break;
  }
  reader.problem_at(all.empty() ? 0 : all[0].offset, "header",
                    fmt::format("no column is called \"{}\"", fmt::join(name_keys, "\" or \"")));
}

void CsvTable::read_header(const Value& header) {
  header_offset_ = header.offset;
  const std::string_view line = std::string_view(reader_.document().source()).substr(header.offset);
  const bool semicolons = line.substr(0, line.find_first_of("\r\n")).find(';') != std::string_view::npos;
  std::map<std::string, std::string_view> seen;
  for (const Value& title : header.children()) {
    Column& column = columns_.emplace_back(Column{title.text, key_of(title.text), "", ""});
    if (column.key.empty()) continue;
    detect_resource(column);
    const auto [earlier, fresh] = seen.emplace(column.resource.empty() ? column.key : column.resource, column.title);
    if (!fresh) {
      problem(header, columns_.size() - 1, fmt::format("gives the same as the column {}", quote(earlier->second)));
    } else if (!column.resource.empty()) {
      resource_columns_.push_back(columns_.size() - 1);
    }
  }
  decimal_commas_ = semicolons || has_decimal_comma();
}

bool CsvTable::has_decimal_comma() const {
  static const RE2 kDecimal(R"((?:0,\d+|[\d.]+,(?:\d{1,2}|\d{4,}))(?:[^\d.,].*)?)");
  return std::ranges::any_of(rows_, [&](const Value& row) {
    return std::ranges::any_of(resource_columns_, [&](std::size_t column) {
      const std::string_view text = cell(row, column);
      return text.find(',') != std::string_view::npos && RE2::FullMatch({text.data(), text.size()}, kDecimal);
    });
  });
}

bool CsvTable::check_width(const Value& row) {
  const auto surplus = row.children().subspan(std::min<std::size_t>(row.size, columns_.size()));
  if (std::ranges::none_of(surplus, &Value::is_scalar)) return true;
  reader_.problem_at(row.offset, "row",
                     fmt::format("has {} cells and the header {}; put a cell that holds the separator in quotes",
                                 row.size, columns_.size()));
  return false;
}

void CsvTable::require(const Value& row, std::size_t column) {
  if (cell(row, column).empty()) problem(row, column, "is empty; fill it in, or take the row out");
}

void CsvTable::refuse_totals() {
  constexpr auto kWords = names("total", "totals", "grand_total", "sum");
  if (rows_.size() < 2 || std::ranges::count(kWords, key_of(cell(rows_.back(), name_column_))) == 0) return;
  problem(rows_.back(), name_column_,
          "this last row looks like the sum of the others; take it out, or move it up if it is not");
  rows_ = rows_.first(rows_.size() - 1);
}

std::optional<std::size_t> CsvTable::find(std::string_view key) const {
  const auto found = std::ranges::find(columns_, key, &Column::key);
  return found == columns_.end() ? std::nullopt : std::optional<std::size_t>(found - columns_.begin());
}

std::string_view CsvTable::cell(const Value& row, std::size_t column) {
  return column < row.size ? row.first[column].text : "";
}

void CsvTable::problem(const Value& row, std::size_t column, std::string_view cause) {
  reader_.problem_at(row.offset, fmt::format("column {}", quote(columns_[column].title)), cause);
}

bool CsvTable::read_whole(const Value& row, std::size_t column, int& number, int most) {
  return parse(row, column, number, [&](std::string_view text) {
    return plain_number(text, true).and_then([&](const std::string& whole) { return parse_whole(whole, 0, most); });
  });
}

Result<std::string> CsvTable::plain(std::string_view text) const { return plain_number(text, decimal_commas_); }

bool CsvTable::is_below_one(const Value& row, std::size_t column) const {
  const double number = to_number(plain(cell(row, column)).value_or("")).value_or(0);
  return number > 0 && number < 1;
}

void CsvTable::read_resources(const Value& row, Resources& resources, bool takes_gpu_share) {
  for (const std::size_t i : resource_columns_) {
    const Column& column = columns_[i];
    if (const auto d = named<Dimension>(column.resource)) {
      parse(row, i, resources[*d], [&](std::string_view text) {
        return plain(text).and_then([&](const std::string& amount) {
          return parse_amount(*d, to_number(amount) ? amount + column.unit : amount);
        });
      });
    } else if (column.resource == "gpu" && takes_gpu_share && is_below_one(row, i)) {
      parse(row, i, resources.gpu_share, [&](std::string_view text) { return plain(text).and_then(parse_gpus); });
    } else if (int gpus = 0; column.resource == "gpu" && read_whole(row, i, gpus, kMostGpus) && gpus > 0) {
      resources.countable["gpu"] = gpus;
    }
  }
}

}  // namespace berth
