#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "model/inputs.h"

// What a rendering takes and gives.
namespace berth::templates {

/// Empty means {{ and }}.
struct Delimiters {
  std::string left;
  std::string right;
};

/// All that a template can read.
struct Context {
  const std::map<std::string, std::string>& env;
  std::string project;
  /// Gives null where the server has not answered yet.
  std::function<const Input*(const InputKey&)> find;
};

struct Rendering {
  std::string text;
  /// The inputs that were asked for. Render again when one of them changes.
  std::set<InputKey> used;
  /// Empty if the text is usable. Else the first input that is lacking, such as `the secret "db/password"`.
  std::string waits_for;
};

}  // namespace berth::templates
