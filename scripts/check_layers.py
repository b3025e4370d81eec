#!/usr/bin/python3
"""Check that the includes between the folders of src/, and between the rooms of a folder, point one way.

Usage: check_layers.py SRC. The linker cannot hold this rule, because all the folders share one include path.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# A folder may include those listed for it, and whatever they may include.
USES: dict[str, list[str]] = {
    "model": [],
    "net": [],
    "pause": [],
    "placement": ["model"],
    "control": ["calendar", "placement"],
    "lifecycle": ["model"],
    "os": ["model"],
    "calendar": ["model"],
    "templates": ["model"],
    "formats": ["calendar", "templates"],
    "store": ["formats", "net", "os"],
    "sim": ["control", "lifecycle"],
    "server": ["control", "store"],
    "agent": ["formats", "os", "lifecycle", "net"],
    "cli": ["agent", "server", "sim"],
}
# Slow to compile, so they stay behind the small headers of net/.
NETWORK_LIBRARIES = ("boost/asio", "boost/beast")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def reach(layer: str) -> set[str]:
    return {layer}.union(*map(reach, USES[layer]))


def includes(file: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1):
        if found := INCLUDE.match(line):
            yield number, found[1]


def brings_network_library(source: Path, header: str, seen: frozenset[str] = frozenset()) -> bool:
    if header.startswith(NETWORK_LIBRARIES):
        return True
    if not header.startswith("net/") or header in seen or not (source / header).is_file():
        return False
    return any(brings_network_library(source, inner, seen | {header}) for _, inner in includes(source / header))


def faults(source: Path, file: Path) -> Iterator[str]:
    layer = file.relative_to(source).parts[0]
    if layer not in USES:
        yield f"{file}: {layer} is not a known layer; add it to USES in {Path(__file__).name}"
        return
    for number, header in includes(file):
        target = header.split("/")[0]
        if ".." in header.split("/"):
            yield f"{file}:{number}: name {header} from the top of {source}/, so that its layer shows"
        elif target in USES and target not in reach(layer):
            yield f"{file}:{number}: {layer}/ may not include {header}"
        elif layer != "net" and brings_network_library(source, header):
            yield f"{file}:{number}: {header} brings in Asio or Beast, which only net/ may include"


def part_of(path: Path) -> str:
    """The room that a file of src/ is in or, for a file outside the rooms of its folder, the file and its header."""
    return "/".join(path.with_suffix("").parts[:2])


def cycles(source: Path, files: list[Path]) -> Iterator[str]:
    """No room, and no file outside a room, may depend on itself through others.

    A room called `internal` is exempt: it holds the private halves of its folder's public classes.
    """
    uses: dict[str, set[str]] = {}
    for file in files:
        part = part_of(file.relative_to(source))
        headers = (Path(header) for _, header in includes(file) if (source / header).is_file())
        if not part.endswith("/internal"):
            uses.setdefault(part, set()).update(set(map(part_of, headers)) - {part})
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        yield f"{source}: these include each other: {' -> '.join(reversed(error.args[1]))}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    source = Path(sys.argv[1])
    files = sorted(file for file in source.rglob("*") if file.suffix in (".h", ".cpp"))
    if not files:
        sys.exit(f"{source}: holds no C++ files")
    if found := [*(fault for file in files for fault in faults(source, file)), *cycles(source, files)]:
        sys.exit("\n".join(found))
    print(f"The includes of {len(files)} files point one way.")


if __name__ == "__main__":
    main()
