"""Finds, reads and writes the files of the openb trace."""

import csv
import os
import sys
from pathlib import Path

Row = dict[str, str]


def trace_folder() -> Path | None:
    """Where there is none, it says that the group is left out."""
    if folder := os.environ.get("BERTH_OPENB_DIR"):
        return Path(folder)
    print("  left out: BERTH_OPENB_DIR does not name the folder of the openb trace", file=sys.stderr)
    return None


def rows_of(path: Path) -> list[Row]:
    with path.open() as file:
        return list(csv.DictReader(file))


def write_rows(path: Path, rows: list[Row]) -> None:
    with path.open("w") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
