#include "server/assets.h"

// The assembler reads each file, which costs the compiler nothing however large it is.
#define BERTH_EMBED(name, path)                                                                             \
  asm(".pushsection .rodata\nberth_" #name "_start:\n.incbin \"" path "\"\nberth_" #name                    \
      "_end:\n"                                                                                             \
      ".popsection");                                                                                       \
  extern "C" __attribute__((visibility("hidden"))) const char berth_##name##_start[], berth_##name##_end[]; \
  std::string_view berth::assets::name() { return {berth_##name##_start, berth_##name##_end}; }

BERTH_EMBED(script, BERTH_WEB_DIR "/app.js")
BERTH_EMBED(style, BERTH_WEB_DIR "/app.css")
BERTH_EMBED(openapi, BERTH_API_DIR "/openapi.json")
