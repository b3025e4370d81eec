#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/document/reader.h"

namespace berth {

/// A parsed CSV file as a header and rows. It recognises the columns that hold resources by their titles, and reports
/// problems to the Reader, which must outlive it.
class CsvTable {
 public:
  struct Column {
    /// As typed.
    std::string_view title;
    /// In lower case, with `_` between words.
    std::string key;
    /// `cpu`, `memory`, `disk`, `network` or `gpu`; empty for any other column.
    std::string resource;
    /// The unit that the title names, which applies to cells that are bare numbers.
    std::string unit;
  };

  /// The header is the first row that has one of `name_keys`; anything above it is a title.
  CsvTable(Reader& reader, std::initializer_list<std::string_view> name_keys);

  [[nodiscard]] bool has_header() const { return !columns_.empty(); }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::span<const Value> rows() const { return rows_; }
  [[nodiscard]] std::size_t header_offset() const { return header_offset_; }
  [[nodiscard]] std::size_t name_column() const { return name_column_; }
  [[nodiscard]] std::optional<std::size_t> find(std::string_view key) const;
  /// Empty where the row is too short.
  [[nodiscard]] static std::string_view cell(const Value& row, std::size_t column);

  /// Reports a row that has more cells than the header, and returns false: its cells may be in the wrong columns.
  bool check_width(const Value& row);
  /// Reports the cell if it is empty.
  void require(const Value& row, std::size_t column);
  /// Reads a cell that is not empty, by a function from text to a Result.
  template <class T, class Parse>
  bool parse(const Value& row, std::size_t column, T& target, Parse parser) {
    const std::string_view text = cell(row, column);
    if (text.empty()) return false;
    auto parsed = parser(text);
    if (parsed) {
      target = std::move(*parsed);
    } else {
      problem(row, column, parsed.error().message);
    }
    return parsed.has_value();
  }
  /// A number as this file writes them, with a point as its decimal mark and nothing between its thousands.
  [[nodiscard]] Result<std::string> plain(std::string_view text) const;
  bool read_whole(const Value& row, std::size_t column, int& number, int most);
  void read_resources(const Value& row, Resources& resources, bool takes_gpu_share = false);
  void problem(const Value& row, std::size_t column, std::string_view cause);

 private:
  [[nodiscard]] bool is_below_one(const Value& row, std::size_t column) const;

  void read_header(const Value& header);
  void refuse_totals();
  [[nodiscard]] bool has_decimal_comma() const;

  Reader& reader_;
  std::vector<Column> columns_;
  std::span<const Value> rows_;
  std::size_t header_offset_ = 0;
  std::size_t name_column_ = 0;
  std::vector<std::size_t> resource_columns_;
  /// Whether the file uses the comma as its decimal mark, in which case a point may separate thousands.
  bool decimal_commas_ = false;
};

}  // namespace berth
