#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/inputs.h"
#include "os/directories.h"

namespace berth::agent {

/// The server's latest answers to what the node's templates read. They are stored, so that a pod can start again with
/// the same files while the server is away.
class NodeInputs {
 public:
  /// A file that is missing or damaged holds none.
  explicit NodeInputs(fs::path file);

  /// Null if the server has not answered.
  [[nodiscard]] const Input* find(const InputKey& key) const;
  /// Takes the answers, and forgets those that are not `wanted`. Returns the keys whose answers are new.
  std::set<InputKey> update(std::vector<Input> answers, const std::set<InputKey>& wanted);

 private:
  fs::path file_;
  std::map<InputKey, Input> inputs_;
};

}  // namespace berth::agent
