#pragma once

#include <string>

#include "templates/functions.h"
#include "templates/syntax.h"

namespace berth::templates {

/// Gives the text, and notes in the runtime which inputs were read or lacking. Throws a Fault.
[[nodiscard]] std::string evaluate(const Program& program, Runtime& runtime);

}  // namespace berth::templates
