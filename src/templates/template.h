#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/result.h"
#include "templates/context.h"

// Go's text/template, with the common functions of consul-template. Nothing here reads the host or the clock, and the
// work is limited. No message quotes a value, since it may be a secret.
namespace berth::templates {

/// Parses the template without running it. Errors read "line L, column C: cause".
[[nodiscard]] Result<> check(std::string_view text, const Delimiters& delimiters);

/// Errors read as those of `check`. Once an input is lacking there are none, since its empty value may be their cause.
[[nodiscard]] Result<Rendering> render(std::string_view text, const Delimiters& delimiters, const Context& context);

/// Reads a file of KEY=VALUE lines, as Nomad does for `env = true`. Errors name the line.
[[nodiscard]] Result<std::map<std::string, std::string>> parse_variables(std::string_view text);

}  // namespace berth::templates
