#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/document/reader.h"

namespace berth::nomad {

/// What there is to tell of one job file. A thing that is noted twice is told once.
class Notes {
 public:
  void problem(std::size_t offset, std::string subject, std::string cause);
  /// The job runs the same without it.
  void idle(std::size_t offset, std::string subject);
  /// The job can be placed without it, and not run. `cause` also says what to do.
  void vital(std::size_t offset, std::string subject, std::string cause);
  /// Something that is used, and not quite as Nomad would.
  void remark(std::size_t offset, std::string text);

  /// Past what is shown, so that a costly message is not worth making.
  [[nodiscard]] bool are_many() const { return notes_.size() > 1000; }

  /// Gives the reader the problems, which with `to_run` include what is vital. Returns the warnings.
  [[nodiscard]] std::vector<std::string> tell(Reader& in, bool to_run) const;

 private:
  enum class Weight { Problem, Vital, Idle, Remark };
  struct Note {
    std::size_t offset;
    Weight weight;
    std::string subject;
    std::string text;

    auto operator<=>(const Note&) const = default;
  };

  std::set<Note> notes_;
};

}  // namespace berth::nomad
