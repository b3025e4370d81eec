#include "server/assets.h"

#include "os/embed.h"

BERTH_EMBED(berth::assets::script, script, BERTH_WEB_DIR "/app.js")
BERTH_EMBED(berth::assets::style, style, BERTH_WEB_DIR "/app.css")
BERTH_EMBED(berth::assets::openapi, openapi, BERTH_API_DIR "/openapi.json")
