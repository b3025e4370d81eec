#include "agent/pod/node_inputs.h"

#include <spdlog/spdlog.h>

#include "agent/records.h"

namespace berth::agent {

NodeInputs::NodeInputs(fs::path file) : file_(std::move(file)) {
  for (const Input& input : load<StoredInputs>(file_).value_or(StoredInputs()).inputs) inputs_[input.key] = input;
}

const Input* NodeInputs::find(const InputKey& key) const {
  const auto found = inputs_.find(key);
  return found == inputs_.end() ? nullptr : &found->second;
}

std::set<InputKey> NodeInputs::update(std::vector<Input> answers, const std::set<InputKey>& wanted) {
  const bool forgot = std::erase_if(inputs_, [&](const auto& entry) { return !wanted.contains(entry.first); }) > 0;
  std::set<InputKey> changed;
  for (Input& answer : answers) {
    const Input* known = find(answer.key);
    if (!wanted.contains(answer.key) || (known != nullptr && *known == answer)) continue;
    const InputKey& key = *changed.insert(answer.key).first;
    inputs_[key] = std::move(answer);
  }
  if (!forgot && changed.empty()) return changed;
  StoredInputs stored;
  for (const auto& [key, input] : inputs_) stored.inputs.push_back(input);
  if (const Result<> saved = replace_file(file_, encode(stored)); !saved) spdlog::warn("{}", saved.error().message);
  return changed;
}

}  // namespace berth::agent
