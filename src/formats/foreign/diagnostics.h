#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/document/reader.h"

namespace berth {

/// Collects the errors and warnings about one Nomad job or Compose file, to be reported in the order of the file and
/// without repeats. An offset is a byte of the file, and a subject is the key or block as the message names it.
class Diagnostics {
 public:
  /// An error in the job.
  void problem(std::size_t offset, std::string subject, std::string cause);
  /// Something that Berth leaves out, and without which the job runs the same. It is listed as "not used".
  void ignored(std::size_t offset, std::string subject);
  /// Something that Berth lacks, and without which the job would run differently. It is an error where the job is to
  /// run, and is listed as "not used" where it is only placed. `cause` also says what to do.
  void unsupported(std::size_t offset, std::string subject, std::string cause);
  /// Something that Berth uses, but not quite as Nomad would.
  void warning(std::size_t offset, std::string text);

  /// The offsets of values that could not be evaluated, and of the blocks around them. Further errors there are
  /// dropped, here and by the reader, since they may only follow from the missing value.
  void pass_over(std::set<std::size_t> offsets) { passed_over_ = std::move(offsets); }
  /// Whether there are far more than will be shown, so that a costly message is not worth making.
  [[nodiscard]] bool are_many() const { return entries_.size() > 1000; }

  /// Gives the errors to the reader, and returns the warnings. `to_run` is whether the job is to be run.
  [[nodiscard]] std::vector<std::string> report(Reader& in, bool to_run) const;

 private:
  enum class Severity { Problem, Unsupported, Ignored, Warning };
  struct Entry {
    std::size_t offset;
    Severity severity;
    std::string subject;
    std::string text;

    auto operator<=>(const Entry&) const = default;
  };

  std::set<Entry> entries_;
  std::set<std::size_t> passed_over_;
};

}  // namespace berth
