#include "formats/nomad/notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace berth::nomad {
namespace {

constexpr std::size_t kMostLinesListed = 8;
constexpr std::size_t kMostRemarks = 30;

/// What was not used, in the order of its first line.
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

void Notes::problem(std::size_t offset, std::string subject, std::string cause) {
  notes_.insert({offset, Weight::Problem, std::move(subject), std::move(cause)});
}

void Notes::idle(std::size_t offset, std::string subject) {
  notes_.insert({offset, Weight::Idle, std::move(subject), ""});
}

void Notes::vital(std::size_t offset, std::string subject, std::string cause) {
  notes_.insert({offset, Weight::Vital, std::move(subject), std::move(cause)});
}

void Notes::remark(std::size_t offset, std::string text) {
  notes_.insert({offset, Weight::Remark, "", std::move(text)});
}

std::vector<std::string> Notes::tell(Reader& in, bool to_run) const {
  const Document& document = in.document();
  std::vector<std::string> warnings;
  Unused unused;
  std::size_t line = 1;
  std::size_t counted_to = 0;
  std::size_t remarks = 0;
  for (const Note& note : notes_) {
    line += std::ranges::count(std::string_view(document.source()).substr(counted_to, note.offset - counted_to), '\n');
    counted_to = note.offset;
    if (note.weight == Weight::Problem || (note.weight == Weight::Vital && to_run)) {
      in.problem_at(note.offset, note.subject, note.text);
    } else if (note.weight != Weight::Remark) {
      unused.add(note.subject, line);
    } else if (++remarks <= kMostRemarks) {
      warnings.push_back(fmt::format("{}:{}: {}", document.name(), line, note.text));
    }
  }
  if (remarks > kMostRemarks)
    warnings.push_back(fmt::format("{}: and {} more", document.name(), remarks - kMostRemarks));
  if (const std::string list = unused.list(); !list.empty())
    warnings.push_back(fmt::format("{}: not used: {}", document.name(), list));
  return warnings;
}

}  // namespace berth::nomad
