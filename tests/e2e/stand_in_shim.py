"""Plays the shim of an earlier release for one pod, since the tests do not have that release's binary.

Usage: stand_in_shim.py ENDING, in the pod's directory. It uses only what a shim shares with its agent: it is the only
reader of the FIFO `control`, where any byte means "stop", and it writes ENDING to `exit.json` once its program is gone.
It also stops when its standard input is closed, which is how a test cleans up.
"""

import os
import select
import subprocess
import sys
from pathlib import Path

control = os.open("control", os.O_RDWR)
program = subprocess.Popen(["sleep", "600"], start_new_session=True)
Path("shim.pid").write_text(f"{os.getpid()}\n")
Path("pid").write_text(f"{program.pid}\n")
print(program.pid, flush=True)

select.select([sys.stdin, control, os.pidfd_open(program.pid)], [], [])
program.kill()
program.wait()
Path("exit.json").write_text(sys.argv[1])
for name in ("pid", "shim.pid"):
    Path(name).unlink()
