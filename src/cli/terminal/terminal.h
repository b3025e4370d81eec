#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"
#include "model/text.h"

// All output for people goes through here. Control characters are spelled out, so that no text from a user or a pod can
// control the terminal.
namespace berth::cli {

/// Whether the stream is a terminal that understands escape sequences.
[[nodiscard]] bool is_terminal(std::FILE* stream);

struct Screen {
  std::size_t lines = 24;
  std::size_t columns = 80;
};
[[nodiscard]] Screen screen_of(std::FILE* stream);
/// The text cut to that many columns, with an ellipsis if anything was cut.
[[nodiscard]] std::string clipped(const std::string& text, std::size_t columns);

/// Clips every line and row that is printed after this call.
void clip_lines_to(std::size_t columns);

void print_line(std::string_view line);

template <class... Args>
void say(fmt::format_string<Args...> text, Args&&... args) {
  print_line(fmt::format(text, std::forward<Args>(args)...));
}

void warn(std::string_view message);
/// Prints an error on standard error. With `json`, also prints it on standard output, in the form of the server's
/// errors.
void complain(const Error& error, bool json);

/// `12µs`, `3.4ms`.
[[nodiscard]] std::string microseconds(double amount);
/// The largest unit only: `45s`, `12m`, `3d`.
[[nodiscard]] std::string age(std::int64_t seconds);
/// A progress bar of that many cells. `share` runs from 0 to 1.
[[nodiscard]] std::string bar(double share, int cells);

/// Rows with aligned columns. On a terminal the header is bold, and a state has its colour.
class Grid {
 public:
  /// Without titles there is no header. A title that starts with `>` aligns its column to the right.
  explicit Grid(std::vector<std::string> titles = {}, std::string indent = "");

  void add(std::vector<std::string> cells);
  void print() const;

 private:
  std::string indent_;
  bool has_header_;
  std::vector<bool> right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace berth::cli
