#include "agent/drivers/container/pause_program.h"

#include "os/embed.h"

BERTH_EMBED(berth::agent::pause_program, pause, BERTH_PAUSE_PROGRAM)
