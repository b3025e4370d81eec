#pragma once

#include <filesystem>

#include "formats/compose/variables.h"
#include "formats/foreign/inputs.h"
#include "formats/foreign/section.h"

namespace berth::compose {

/// A Compose file with its variables filled in, its `extends` followed, and only the services of the chosen profiles.
class Project {
 public:
  /// Throws hcl::Fault past a limit. The arguments must outlive it.
  Project(const Document& document, const Value& root, JobInputs& inputs, Diagnostics& diagnostics);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Section& file() const { return file_; }
  /// By their names in the file.
  [[nodiscard]] const std::map<std::string, Section>& services() const { return services_; }
  [[nodiscard]] hcl::Allowance& allowance() { return allowance_; }

  /// From `--var`, the environment or `.env`, in that order.
  [[nodiscard]] std::optional<std::string> variable(const std::string& name);
  /// Warns, at the offset, of variables that are not set.
  [[nodiscard]] Interpolator interpolator(std::size_t offset);

  [[nodiscard]] bool may_read_files() const { return inputs_.may_read_files(); }
  /// The absolute form of a path that the file names. Throws hcl::Fault if that depends on a file that the reader may
  /// not look at.
  [[nodiscard]] std::filesystem::path resolve(const std::string& path);
  /// Whether the path is in the file's directory. `docker compose config` makes each such path absolute.
  [[nodiscard]] bool is_beside_file(const std::filesystem::path& path) const;
  /// Throws hcl::Fault if it cannot be read as text.
  [[nodiscard]] std::string read_text(const std::string& path);

 private:
  void read_dot_env();
  void choose_name(const Datum& written);
  [[nodiscard]] Datum interpolated(const Datum& value, const std::string& key);
  void choose_services();

  JobInputs& inputs_;
  Diagnostics& diagnostics_;
  hcl::Allowance allowance_;
  std::filesystem::path directory_;
  Variables dot_env_;
  std::string name_;
  Section file_;
  std::map<std::string, Section> services_;
};

}  // namespace berth::compose
