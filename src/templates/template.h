#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "model/inputs.h"
#include "model/result.h"

// Go's text/template, with the common functions of consul-template. Nothing here reads the host or the clock, and the
// work is limited. No message quotes a value, since it may be a secret.
namespace berth::templates {

/// Empty means {{ and }}.
struct Delimiters {
  std::string left;
  std::string right;
};

/// Parses the template without running it. Errors read "line L, column C: cause".
[[nodiscard]] Result<> check(std::string_view text, const Delimiters& delimiters);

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

/// Errors read as those of `check`. Once an input is lacking there are none, since its empty value may be their cause.
[[nodiscard]] Result<Rendering> render(std::string_view text, const Delimiters& delimiters, const Context& context);

/// Reads a file of KEY=VALUE lines, as Nomad does for `env = true`. Errors name the line.
[[nodiscard]] Result<std::map<std::string, std::string>> parse_variables(std::string_view text);

}  // namespace berth::templates
