#include "agent/pod/expansion.h"

#include "formats/nomad/job_references.h"
#include "model/limits.h"
#include "model/references.h"

namespace berth::agent {
namespace {

/// Past these limits, references stay as they are. Linux starts no program with that much text.
constexpr std::size_t kMostAdded = 8 * limits::kMebibyte;
constexpr int kDeepestReference = 4;

}  // namespace

std::string Expansion::fill(const std::string& text, const std::string& own_name, int depth) {
  return fill_references(text, [&](const std::string& name) -> std::optional<std::string> {
    const auto take = [&](const Texts& texts, const std::string& key) -> const std::string* {
      const auto found = texts.find(key);
      return found == texts.end() || (added_ += found->second.size() + 1) > kMostAdded ? nullptr : &found->second;
    };
    if (const std::string* value = take(given_, name)) return *value;
    if (const std::string* value = name != own_name && depth < kDeepestReference ? take(written_, name) : nullptr)
      return fill(*value, name, depth + 1);
    if (const std::string* value = take(defaults_, name)) return *value;
    const std::string variable = nomad::variable_of_job_reference(name);
    const std::string* value = variable.empty() ? take(node_, node_fact(name)) : take(written_, variable);
    return value != nullptr ? std::optional(as_referenced(name, *value)) : std::nullopt;
  });
}

}  // namespace berth::agent
