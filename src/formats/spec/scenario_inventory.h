#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "formats/document/reader.h"
#include "model/scenario.h"

namespace berth {

class JobInputs;

/// The nodes and deployments that a scenario has introduced so far, so that a mistyped name is an error and not an
/// event that quietly does nothing.
class ScenarioInventory {
 public:
  ScenarioInventory(Reader& in, std::filesystem::path directory, std::vector<std::string>& warnings, JobInputs* inputs)
      : in_(in), directory_(std::move(directory)), warnings_(warnings), inputs_(inputs) {}

  /// Each reads entries that are written in place, paths of files, or a list of both, and returns what it read.
  [[nodiscard]] std::vector<NodeSpec> add_nodes(const Value& value);
  [[nodiscard]] std::vector<Spec> add_deployments(const Value& value);
  /// Reads the file that the value names. See `read_trace`.
  void add_trace(const Value& value, Scenario& scenario);
  void add_labels(const Labels& labels);

  /// Each returns the name, and reports one that has not been introduced.
  [[nodiscard]] std::string node(const Value& where, std::string_view name);
  [[nodiscard]] std::string node(const Value& value) { return node(value, text_of(value)); }
  /// Returns `project/name`.
  [[nodiscard]] std::string deployment(const Value& where, std::string_view name);
  [[nodiscard]] std::string deployment(const Value& value) { return deployment(value, text_of(value)); }
  /// Sets the nodes that an action applies to, from a name, a list of names or a map of labels. The keys in `others`
  /// are the action's own options, and are not taken as labels.
  void select(const Value& value, Action& action, Reader::Keys others = {});

 private:
  std::string text_of(const Value& value);
  /// Gives each entry to a NodeReader or a SpecReader. A file's problems are reported at the value that names it.
  template <class Gatherer>
  void gather(Gatherer& gatherer, const Value& value);

  Reader& in_;
  std::filesystem::path directory_;
  std::vector<std::string>& warnings_;
  JobInputs* inputs_;
  std::set<std::string, std::less<>> nodes_;
  std::set<std::pair<std::string, std::string>> labels_;
  /// Each `project/name`, by name.
  std::map<std::string, std::set<std::string>, std::less<>> deployments_;
};

}  // namespace berth
