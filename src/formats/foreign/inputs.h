#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/hcl/datum.h"
#include "model/result.h"

namespace berth {

/// The values that a file gives for secrets, by project and name.
using SecretValues = std::map<std::pair<std::string, std::string>, std::string>;

/// What a Nomad job or a Compose file may use besides its own text: values for its variables, and this machine's files.
/// A new JobInputs sets no variable and allows no file.
class JobInputs {
 public:
  struct Given {
    hcl::Datum value;
    /// Where the value came from, for messages: a file, an environment variable or `--var`.
    std::string origin;
    /// Whether it is raw text from `--var` or the environment, to be parsed if the variable is a list or a map.
    bool is_raw_text = false;
  };

  void allow_files() { may_read_files_ = true; }
  [[nodiscard]] bool may_read_files() const { return may_read_files_; }

  // A later value replaces an earlier one.
  /// Takes a list that ends in null. A Nomad job sees only each `NOMAD_VAR_name=value` of it.
  void add_environment(const char* const* environment);
  /// A file of variables, in HCL or JSON.
  Result<> add_file(const std::string& path);
  /// `name=value`.
  Result<> add(const std::string& assignment);

  /// Records that a job declares the variable, and returns its value, or null where none is given.
  [[nodiscard]] const Given* take(const std::string& name);
  /// For a Compose file: the text of a variable that is given, or else of one in the environment.
  [[nodiscard]] std::optional<std::string> take_text(const std::string& name);
  /// To be called once all jobs are read. Fails on a `--var` that none declares, and warns of such a variable in a
  /// file.
  Result<> check_taken(std::vector<std::string>& warnings) const;

 private:
  bool may_read_files_ = false;
  std::map<std::string, Given> given_;
  std::map<std::string, std::string> environment_;
  std::set<std::string> declared_;
};

}  // namespace berth
