#include <csv.h>

#include <algorithm>
#include <array>
#include <memory>

#include "formats/document/parsers.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kSampleBytes = 4096;
/// More than the most nodes or deployments, with their header.
constexpr std::size_t kMostRows = 1'100'000;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// The separator that appears on most of the first lines. The comma loses a tie, as it may be a decimal mark.
char separator_of(std::string_view text) {
  const std::string_view sample = text.substr(0, kSampleBytes);
  constexpr std::array<char, 3> kSeparators{'\t', ';', ','};
  std::array<int, kSeparators.size()> lines{};
  bool quoted = false;
  std::array<bool, kSeparators.size()> seen{};
  for (const char c : sample) {
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (is_line_end(c)) {
      // This line may be the header, and then the commas above it were in titles.
      if ((seen[0] || seen[1]) && !seen[2]) lines[2] = 0;
      seen = {};
    }
    for (std::size_t i = 0; i < kSeparators.size(); ++i) {
      if (c == kSeparators[i] && !std::exchange(seen[i], true)) ++lines[i];
    }
  }
  const auto* most = std::ranges::max_element(lines);
  return *most == 0 ? ',' : kSeparators[most - lines.begin()];
}

/// Counts a large file first, because building ten million values only to refuse them takes seconds.
void check_cells(std::string_view text, char separator) {
  std::size_t values = 1;
  std::size_t rows = 0;
  std::size_t in_row = 2;
  bool filled = false;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      quoted = !quoted;
    } else if (!quoted && is_line_end(c)) {
      if (filled && ++rows > kMostRows)
        DocumentBuilder::refuse_past_limit(i, "more rows than the limit of 1,000,000 nodes or deployments");
      if (std::exchange(filled, false)) values += in_row;
      in_row = 2;
    } else if (!quoted && c == separator) {
      ++in_row;
    } else if (c != ' ') {
      filled = true;
    }
    if (filled && values + in_row > limits::kValues) DocumentBuilder::check_values(values + in_row, i);
  }
}

/// Without the spaces around it, no-break ones included, and with the line ends of Unix.
std::string cleaned(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  cell = trim(cell);
  while (cell.starts_with(kNoBreakSpace)) cell = trim(cell.substr(kNoBreakSpace.size()));
  while (cell.ends_with(kNoBreakSpace)) cell = trim(cell.substr(0, cell.size() - kNoBreakSpace.size()));
  std::string text(cell);
  if (cell.find("\r\n") != std::string_view::npos) std::erase(text, '\r');
  return text;
}

/// Collects a row for the builder, which libcsv's callbacks cannot call because an exception must not pass through C.
struct CsvRow {
  /// The cells that are not empty, with their columns.
  std::vector<std::pair<std::size_t, std::string>> cells;
  std::size_t width = 0;
  bool finished = false;

  static void on_cell(void* text, std::size_t size, void* row) {
    auto& self = *static_cast<CsvRow*>(row);
    const std::size_t column = self.width++;
    if (size == 0) return;
    if (std::string cell = cleaned({static_cast<const char*>(text), size}); !cell.empty())
      self.cells.emplace_back(column, std::move(cell));
  }
  static void on_end(int /*terminator*/, void* row) { static_cast<CsvRow*>(row)->finished = true; }

  void move_to(DocumentBuilder& builder, std::size_t offset) {
    if (!cells.empty()) {
      builder.open(Value::Type::List, offset);
      auto next = cells.begin();
      for (std::size_t column = 0; column < width; ++column) {
        if (next != cells.end() && next->first == column) {
          builder.scalar((next++)->second, offset);
        } else {
          builder.scalar("", offset, Value::Type::Null);
        }
      }
      builder.close();
    }
    cells.clear();
    width = 0;
    finished = false;
  }
};

}  // namespace

void parse_csv(Document& document) {
  std::string_view text = document.source();
  std::size_t offset = 0;
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> guard(&parser, csv_free);
  const char separator = separator_of(text);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_blk_size(&parser, limits::kMebibyte / 16);
  csv_set_space_func(&parser, [](unsigned char c) { return static_cast<int>(c == ' '); });

  DocumentBuilder builder(document);
  if (text.size() > 2 * kMostRows) check_cells(text, separator);
  builder.open(Value::Type::List, 0);
  CsvRow row;
  std::size_t row_start = 0;
  while (offset < text.size()) {
    if (offset == row_start && is_line_end(text[offset])) {
      row_start = ++offset;
      continue;
    }
    // A line at a time, so that a call ends at most one row.
    const auto* line_end = std::find_if(text.begin() + offset, text.end() - 1, [](char c) { return is_line_end(c); });
    const std::size_t end = line_end - text.begin() + 1;
    const std::size_t taken =
        csv_parse(&parser, text.data() + offset, end - offset, CsvRow::on_cell, CsvRow::on_end, &row);
    if (taken != end - offset) {
      DocumentBuilder::refuse(offset + taken,
                              "a stray quote; put the whole cell in quotes and double any quote inside it");
    }
    offset = end;
    if (row.finished) row.move_to(builder, std::exchange(row_start, offset));
  }
  if (csv_fini(&parser, CsvRow::on_cell, CsvRow::on_end, &row) != 0)
    DocumentBuilder::refuse(row_start, "a quote is never closed");
  row.move_to(builder, row_start);
  builder.close();
}

}  // namespace berth
