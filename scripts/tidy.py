#!/usr/bin/python3
"""Run clang-tidy on translation units, skipping those that have passed and have not changed since.

Usage: tidy.py BUILD_DIR FILE... Passes are remembered in ~/.cache/berth/clang-tidy, which is safe to delete.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "berth" / "clang-tidy"
# The compile commands are g++'s, and name warnings that clang does not have.
TOOL = ["clang-tidy-16", "--quiet", "--extra-arg=-Wno-unknown-warning-option"]
QUOTED_INCLUDE = re.compile(rb'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


@functools.cache
def tool_version() -> str:
    output = subprocess.run([TOOL[0], "--version"], check=True, capture_output=True, text=True).stdout
    # The other lines name the processor, which has no bearing on the findings.
    return next(line for line in output.splitlines() if "version" in line)


@dataclass(frozen=True)
class Unit:
    file: Path
    command: str

    def sources(self) -> set[Path]:
        """The file and the project's headers that it reaches. It ignores #if, so it may list too many."""
        search_path = [Path(word[2:]) for word in shlex.split(self.command) if word.startswith("-I")]
        found: set[Path] = set()
        unread = [self.file]
        while unread:
            file = unread.pop()
            if file in found:
                continue
            found.add(file)
            for name in QUOTED_INCLUDE.findall(file.read_bytes()):
                candidates = (directory / name.decode() for directory in [file.parent, *search_path])
                unread += [candidate.resolve() for candidate in candidates if candidate.is_file()]
        return found

    def stamp(self) -> Path:
        """The file whose presence records a pass. It is the same wherever the checkout lies."""
        settings = [directory / ".clang-tidy" for directory in self.file.parents if directory.is_relative_to(ROOT)]
        files = sorted(self.sources() | set(filter(Path.is_file, settings)))
        contents = [f"{file} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files]
        text = "\n".join([tool_version(), *TOOL, self.command, *contents]).replace(str(ROOT), "")
        return CACHE / hashlib.sha256(text.encode()).hexdigest()


def read_units(build: Path, files: list[str]) -> list[Unit]:
    """The units that hold the files. In a unity build, one holds a whole folder."""
    entries = json.loads((build / "compile_commands.json").read_text())
    paths = {Path(file).resolve() for file in files}
    units = [Unit(Path(entry["file"]).resolve(), entry["command"]) for entry in entries]
    if unbuilt := paths.difference(*(unit.sources() for unit in units)):
        sys.exit(f"No target compiles these, so they cannot be checked: {', '.join(map(str, sorted(unbuilt)))}")
    return [unit for unit in units if unit.sources() & paths]


def check(build: Path, unit: Unit) -> tuple[bool, str]:
    """Whether the unit passes, and what to print about it."""
    stamp = unit.stamp()
    start = time.monotonic()
    run = subprocess.run([*TOOL, "-p", build, unit.file], capture_output=True, text=True, errors="replace")
    title = f"{os.path.relpath(unit.file)} ({time.monotonic() - start:.0f} s)"
    if run.returncode != 0:
        return False, f"{title} FAILED\n{run.stdout}{run.stderr}"
    if unit.stamp() == stamp:  # After an edit during the run, it is not known which text passed.
        stamp.touch()
    return True, title


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build = Path(sys.argv[1])
    units = read_units(build, sys.argv[2:])
    due = [unit for unit in units if not unit.stamp().exists()]
    CACHE.mkdir(parents=True, exist_ok=True)

    failures = 0
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        for number, future in enumerate(as_completed(pool.submit(check, build, unit) for unit in due), start=1):
            passed, report = future.result()
            failures += not passed
            print(f"[{number}/{len(due)}] {report}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)  # Or Ctrl-C would wait for the whole queue.
    print(f"clang-tidy: {len(units) - failures} passed ({len(units) - len(due)} unchanged), {failures} failed")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
