#include "formats/foreign/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kMostLinesListed = 8;
constexpr std::size_t kMostWarnings = 30;

/// The keys and blocks that were not used, with their lines, in order of first appearance.
class Unused {
 public:
  void add(const std::string& subject, std::size_t line) {
    std::vector<std::size_t>& lines = lines_[subject];
    if (lines.empty()) subjects_.push_back(subject);
    if (lines.empty() || lines.back() != line) lines.push_back(line);
  }

  [[nodiscard]] std::string list() const {
    std::vector<std::string> entries;
    for (const std::string& subject : subjects_) {
      const std::vector<std::size_t>& lines = lines_.at(subject);
      const std::size_t shown = std::min(lines.size(), kMostLinesListed);
      entries.push_back(fmt::format("{} (line{} {}{})", printable(subject), shown > 1 ? "s" : "",
                                    fmt::join(lines.data(), lines.data() + shown, ", "),
                                    shown < lines.size() ? fmt::format(" and {} more", lines.size() - shown) : ""));
    }
    return join(entries, ", ");
  }

 private:
  std::vector<std::string> subjects_;
  std::map<std::string, std::vector<std::size_t>> lines_;
};

}  // namespace

void Diagnostics::problem(std::size_t offset, std::string subject, std::string cause) {
  if (!passed_over_.contains(offset))
    entries_.insert({offset, Severity::Problem, std::move(subject), std::move(cause)});
}

void Diagnostics::ignored(std::size_t offset, std::string subject) {
  entries_.insert({offset, Severity::Ignored, std::move(subject), ""});
}

void Diagnostics::unsupported(std::size_t offset, std::string subject, std::string cause) {
  if (!passed_over_.contains(offset))
    entries_.insert({offset, Severity::Unsupported, std::move(subject), std::move(cause)});
}

void Diagnostics::warning(std::size_t offset, std::string text) {
  entries_.insert({offset, Severity::Warning, "", std::move(text)});
}

std::vector<std::string> Diagnostics::report(Reader& in, bool to_run) const {
  const Document& document = in.document();
  std::vector<std::string> warnings;
  Unused unused;
  std::size_t line = 1;
  std::size_t counted_to = 0;
  std::size_t warning_count = 0;
  for (const Entry& entry : entries_) {
    line += std::ranges::count(std::string_view(document.source()).substr(counted_to, entry.offset - counted_to), '\n');
    counted_to = entry.offset;
    if (entry.severity == Severity::Problem || (entry.severity == Severity::Unsupported && to_run)) {
      in.problem_at(entry.offset, entry.subject, entry.text);
    } else if (entry.severity != Severity::Warning) {
      unused.add(entry.subject, line);
    } else if (++warning_count <= kMostWarnings) {
      warnings.push_back(fmt::format("{}:{}: {}", document.name(), line, entry.text));
    }
  }
  in.pass_over(passed_over_);
  if (warning_count > kMostWarnings)
    warnings.push_back(fmt::format("{}: and {} more", document.name(), warning_count - kMostWarnings));
  if (const std::string list = unused.list(); !list.empty())
    warnings.push_back(fmt::format("{}: not used: {}", document.name(), list));
  return warnings;
}

}  // namespace berth
