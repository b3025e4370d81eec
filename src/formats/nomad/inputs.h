#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/hcl/datum.h"
#include "model/result.h"

namespace berth {

/// What a Nomad job may draw on besides its own text. As made, nothing: no variable is set and no file can be read.
class JobInputs {
 public:
  struct Given {
    hcl::Datum value;
    /// For a message.
    std::string origin;
    /// It is text from a command line, which for a list or a map is an expression.
    bool typed_in = false;
  };

  void allow_files() { may_read_files_ = true; }
  [[nodiscard]] bool may_read_files() const { return may_read_files_; }

  // A later value replaces an earlier one.
  /// Takes each `NOMAD_VAR_name=value`, from a list that ends in null.
  void add_environment(const char* const* environment);
  /// HCL or JSON.
  Result<> add_file(const std::string& path);
  /// `name=value`.
  Result<> add(const std::string& assignment);

  /// For a variable that a job declares. Null where it is not given.
  [[nodiscard]] const Given* take(const std::string& name);
  /// Once all jobs are read. Fails on a `--var` that none declares, and warns of such a variable in a file.
  Result<> check_taken(std::vector<std::string>& warnings) const;

 private:
  bool may_read_files_ = false;
  std::map<std::string, Given> given_;
  std::set<std::string> declared_;
};

}  // namespace berth
