#include "cli/terminal/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "cli/environment.h"
#include "formats/json.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "31";
constexpr std::string_view kGreen = "32";
constexpr std::string_view kYellow = "33";

/// The width in columns, where a character may take two. fmt reveals it only by how much padding it adds.
std::size_t width_of(const std::string& text) {
  const std::size_t ample = 2 * text.size();
  return ample + text.size() - fmt::formatted_size("{:{}}", text, ample);
}

std::size_t widest_line = SIZE_MAX;

std::string styled(std::string_view text, std::string_view style, std::FILE* stream) {
  const bool plain = style.empty() || text.empty() || !environment("NO_COLOR").empty() || !is_terminal(stream);
  return plain ? std::string(text) : fmt::format("\x1b[{}m{}\x1b[0m", style, text);
}

std::string_view colour_of(std::string_view title, std::string_view state) {
  constexpr auto kGood = names("Running", "Ready", "Succeeded", "healthy", "finished", "present");
  constexpr auto kBad = names("Failed", "Dead", "CrashLoopBackoff", "crashing", "failed", "update failed", "missing");
  constexpr auto kAtRest = names("open", "closed", "Stopped", "stopped");
  if (title != "STATE" && title != "STATUS" && title != "SCHEDULING") return "";
  if (std::ranges::count(kAtRest, state) > 0) return "";
  if (std::ranges::count(kGood, state) > 0) return kGreen;
  return std::ranges::count(kBad, state) > 0 ? kRed : kYellow;
}

}  // namespace

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb"; }

Screen screen_of(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? Screen{size.ws_row, size.ws_col} : Screen{};
}

std::string clipped(const std::string& text, std::size_t columns) {
  if (text.size() <= columns || width_of(text) <= columns) return text;
  std::string start;
  for (const char32_t letter : from_utf8(text)) {
    if (width_of(start + to_utf8(letter)) >= columns) break;
    start += to_utf8(letter);
  }
  return columns == 0 ? "" : start + "…";
}

void clip_lines_to(std::size_t columns) { widest_line = columns; }

void print_line(std::string_view line) { fmt::print("{}\n", clipped(printable(line), widest_line)); }

// On a terminal, the warning overwrites any progress line.
void warn(std::string_view message) {
  fmt::print(stderr, "{}{} {}\n", is_terminal(stderr) ? "\r\x1b[K" : "", styled("warning:", kYellow, stderr),
             printable(message));
}

void complain(const Error& error, bool json) {
  std::ignore = std::fflush(stdout);
  for (const std::string& line : split(error.message, '\n'))
    fmt::print(stderr, "{} {}\n", styled("error:", kRed, stderr), printable(line));
  if (json)
    fmt::print("{}\n", printable_json(dump({{"error", {{"code", name_of(error.code)}, {"message", error.message}}}})));
}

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

Grid::Grid(std::vector<std::string> titles, std::string indent)
    : indent_(std::move(indent)), has_header_(!titles.empty()) {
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
    for (std::size_t i = 0, used = indent_.size(); i < row.size() && used < widest_line; used += widths[i++] + 2) {
      const std::size_t width = std::min(widths[i], widest_line - used);
      const std::string shown = clipped(row[i], width);
      const std::string padding(width - width_of(shown), ' ');
      const std::string_view title = has_header_ && i < rows_.front().size() ? std::string_view(rows_.front()[i]) : "";
      const std::string cell =
          styled(shown, has_header_ && &row == &rows_.front() ? kBold : colour_of(title, row[i]), stdout);
      line += right_[i] ? padding : cell;
      line += right_[i] ? cell : padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    fmt::print("{}\n", line);
  }
}

}  // namespace berth::cli
