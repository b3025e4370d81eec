#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "formats/document/reader.h"
#include "model/scenario.h"

namespace berth {

class JobInputs;

/// The nodes and deployments that a scenario has brought in so far, so that a mistyped name is an error and not an
/// event that quietly does nothing.
class ScenarioCast {
 public:
  ScenarioCast(Reader& in, std::filesystem::path directory, std::vector<std::string>& warnings, JobInputs* inputs)
      : in_(in), directory_(std::move(directory)), warnings_(warnings), inputs_(inputs) {}

  /// Each reads entries in place, paths of files, or a list of both.
  [[nodiscard]] std::vector<NodeSpec> bring_nodes(const Value& value);
  [[nodiscard]] std::vector<Spec> bring_deployments(const Value& value);
  void note_labels(const Labels& labels);

  /// Each reports what is not known.
  [[nodiscard]] std::string node(const Value& where, std::string_view name);
  [[nodiscard]] std::string node(const Value& value) { return node(value, text_of(value)); }
  /// Returns the key.
  [[nodiscard]] std::string deployment(const Value& where, std::string_view name);
  [[nodiscard]] std::string deployment(const Value& value) { return deployment(value, text_of(value)); }
  /// A name, a list of names, or a map of labels, of which the keys in `others` are not.
  void select(const Value& value, Action& action, Reader::Keys others = {});

 private:
  std::string text_of(const Value& value);
  /// Reads the file that the value names, and reports what is wrong with it at the value.
  template <class Gatherer>
  void gather(Gatherer& gatherer, const Value& value);

  Reader& in_;
  std::filesystem::path directory_;
  std::vector<std::string>& warnings_;
  JobInputs* inputs_;
  std::set<std::string, std::less<>> nodes_;
  std::set<std::pair<std::string, std::string>> labels_;
  /// Keys, by name.
  std::map<std::string, std::set<std::string>, std::less<>> deployments_;
};

}  // namespace berth
