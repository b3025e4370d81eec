#include <csv.h>

#include <algorithm>
#include <array>
#include <memory>

#include "formats/parsers.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kSampleBytes = 4096;

/// The separator that the first lines hold most of. A decimal comma never outnumbers the separator beside it.
unsigned char separator_of(std::string_view text) {
  const std::string_view sample = text.substr(0, kSampleBytes);
  constexpr std::array<char, 3> kSeparators{'\t', ';', ','};
  std::array<int, kSeparators.size()> lines{};
  bool quoted = false;
  std::array<bool, kSeparators.size()> seen{};
  for (const char c : sample) {
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '\n' || c == '\r') seen = {};
    for (std::size_t i = 0; i < kSeparators.size(); ++i) {
      if (c == kSeparators[i] && !std::exchange(seen[i], true)) ++lines[i];
    }
  }
  const auto* most = std::ranges::max_element(lines);
  return *most == 0 ? ',' : kSeparators[most - lines.begin()];
}

/// libcsv's callbacks only gather, because an exception must not pass through C.
struct Rows {
  std::vector<std::string> cells;
  std::vector<std::vector<std::string>> finished;

  static void on_cell(void* text, std::size_t size, void* rows) {
    static_cast<Rows*>(rows)->cells.emplace_back(trim({static_cast<const char*>(text), size}));
  }
  static void on_row(int /*terminator*/, void* rows) {
    auto& self = *static_cast<Rows*>(rows);
    self.finished.push_back(std::exchange(self.cells, {}));
  }

  void move_to(DocumentBuilder& builder, std::size_t offset) {
    for (const auto& row : std::exchange(finished, {})) {
      if (std::ranges::all_of(row, &std::string::empty)) continue;
      builder.open(Value::Type::List, offset);
      for (const std::string& cell : row)
        builder.scalar(cell, offset, cell.empty() ? Value::Type::Null : Value::Type::Scalar);
      builder.close();
    }
  }
};

}  // namespace

void parse_csv(Document& document) {
  std::string_view text = document.source();
  std::size_t offset = 0;
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> guard(&parser, csv_free);
  csv_set_delim(&parser, separator_of(text));
  csv_set_space_func(&parser, [](unsigned char c) { return static_cast<int>(c == ' '); });

  DocumentBuilder builder(document);
  builder.open(Value::Type::List, 0);
  Rows rows;
  std::size_t row_start = 0;
  std::ptrdiff_t quotes = 0;
  while (offset < text.size()) {
    const std::size_t end = std::min(text.find_first_of("\r\n", offset), text.size() - 1) + 1;
    const std::size_t taken =
        csv_parse(&parser, text.data() + offset, end - offset, Rows::on_cell, Rows::on_row, &rows);
    if (taken != end - offset) {
      builder.refuse(offset + taken, "a stray quote; put the whole cell in quotes and double any quote inside it");
    }
    rows.move_to(builder, row_start);
    quotes += std::ranges::count(text.substr(offset, end - offset), '"');
    offset = end;
    if (quotes % 2 == 0) row_start = offset;  // Else the line ended inside a cell.
  }
  if (csv_fini(&parser, Rows::on_cell, Rows::on_row, &rows) != 0) builder.refuse(row_start, "a quote is never closed");
  rows.move_to(builder, row_start);
  builder.close();
}

}  // namespace berth
