#pragma once

#include <string_view>

/// Defines `function`, which returns the bytes of the file at `path`. The assembler reads the file, which costs the
/// compiler nothing however large it is. `label` must be unique in the binary.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define BERTH_EMBED(function, label, path)                                                                        \
  asm(".pushsection .rodata\nberth_" #label "_start:\n.incbin \"" path "\"\nberth_" #label "_end:\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char berth_##label##_start[], berth_##label##_end[];     \
  std::string_view function() { return {berth_##label##_start, berth_##label##_end}; }
// NOLINTEND(bugprone-macro-parentheses)
