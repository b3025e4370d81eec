#include "cli/terminal.h"

#include <algorithm>
#include <cmath>

#include "formats/json.h"
#include "model/text.h"

namespace berth::cli {
namespace {

std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

void print_line(std::string_view line) { fmt::print("{}\n", printable(line)); }

void warn(std::string_view message) { fmt::print(stderr, "warning: {}\n", printable(message)); }

void complain(const Error& error, bool json) {
  std::ignore = std::fflush(stdout);
  for (const std::string& line : split(error.message, '\n')) fmt::print(stderr, "error: {}\n", printable(line));
  if (json) fmt::print("{}\n", dump({{"error", {{"code", name_of(error.code)}, {"message", error.message}}}}));
}

std::string percent(double share) { return fmt::format("{:.0f}%", share * 100); }

std::string microseconds(double amount) {
  if (amount >= 1e6) return fmt::format("{:.1f}s", amount / 1e6);
  if (amount >= 1e3) return fmt::format("{:.1f}ms", amount / 1e3);
  return fmt::format("{:.0f}µs", amount > 0 ? std::max(1.0, amount) : 0);
}

std::string age(std::int64_t seconds) {
  if (seconds < 120) return fmt::format("{}s", seconds);
  if (seconds < 7200) return fmt::format("{}m", seconds / 60);
  return seconds < 172'800 ? fmt::format("{}h", seconds / 3600) : fmt::format("{}d", seconds / 86'400);
}

std::string bar(double share, int cells) {
  const auto filled = static_cast<std::size_t>(std::lround(std::clamp(share, 0.0, 1.0) * cells));
  return '[' + std::string(filled, '#') + std::string(cells - filled, '.') + ']';
}

Grid::Grid(std::vector<std::string> titles, std::string indent) : indent_(std::move(indent)) {
  for (std::string& title : titles) {
    right_.push_back(title.starts_with('>'));
    if (right_.back()) title.erase(0, 1);
  }
  if (!titles.empty()) add(std::move(titles));
}

void Grid::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  right_.resize(std::max(right_.size(), cells.size()));
  rows_.push_back(std::move(cells));
}

void Grid::print() const {
  std::vector<std::size_t> widths(right_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const auto& row : rows_) {
    std::string line = indent_;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += right_[i] ? padding : row[i];
      line += right_[i] ? row[i] : padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    fmt::print("{}\n", line);
  }
}

}  // namespace berth::cli
