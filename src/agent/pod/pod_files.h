#pragma once

#include <set>

#include "agent/pod/node_inputs.h"
#include "agent/pod/pod_site.h"

namespace berth::agent {

/// Renders and writes the `files` of one pod. It keeps a copy of each in the pod's directory, where the pod cannot
/// change it, so that a later agent can tell whether a rendering is new.
class PodFiles {
 public:
  struct Outcome {
    /// An input that is lacking. Nothing was written unless this is empty.
    std::string waits_for;
    /// The `on_change` of each file whose text is new.
    std::set<std::string> reactions;
  };
  enum class Which { All, Changed };

  /// `context` must be without `file_variables`.
  [[nodiscard]] Result<Outcome> write(const PodOrder& order, const PodContext& context, const NodeInputs& inputs,
                                      Which which);

  /// What the templates read when they were last rendered.
  [[nodiscard]] const std::set<InputKey>& used() const { return used_; }
  /// The variables of the files that have `env`.
  [[nodiscard]] const std::map<std::string, std::string>& variables() const { return variables_; }

 private:
  std::set<InputKey> used_;
  std::map<std::string, std::string> variables_;
};

}  // namespace berth::agent
