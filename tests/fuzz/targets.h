#pragma once

#include <string_view>

// Properties that each parser must have for any input. Each throws where one is broken, and returns whether the text
// was accepted. libFuzzer drives them through `scripts/fuzz`, and the tests through seeded mutations.
namespace berth::fuzz {

bool hcl(std::string_view text);
bool go_template(std::string_view text);
bool quantity(std::string_view text);
bool duration(std::string_view text);
bool version(std::string_view text);

}  // namespace berth::fuzz
