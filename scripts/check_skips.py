#!/usr/bin/python3
"""Fail if a test was skipped that is not on the list of allowed skips.

Usage: check_skips.py LIST JUNIT_FILE...
"""

import sys
from pathlib import Path
from xml.etree import ElementTree


def read_list(path: Path) -> dict[str, str]:
    """The reason for each test that may be skipped, by its name."""
    allowed = {}
    for line in path.read_text().splitlines():
        if line.strip() and not line.startswith("#"):
            name, _, reason = line.partition(": ")
            if not reason.strip():
                sys.exit(f"{path}: {line!r} gives no reason")
            allowed[name] = reason
    return allowed


def skips_in(report: Path) -> dict[str, str]:
    """What each skipped or disabled test gave as its cause, by its name without parameters."""
    cases = list(ElementTree.parse(report).iter("testcase")) if report.is_file() else []
    if not cases:
        sys.exit(f"{report} is missing or lists no test, so a whole suite has not run")
    skips = {}
    for case in cases:
        skipped = case.find("skipped")
        if skipped is not None or case.get("status") == "disabled":
            skips[case.attrib["name"].partition("[")[0]] = "disabled" if skipped is None else skipped.get("message", "")
    return skips


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    allowed = read_list(Path(sys.argv[1]))
    unlisted = []
    for report in map(Path, sys.argv[2:]):
        for name, cause in skips_in(report).items():
            if name in allowed:
                print(f"Skipped {name}: {allowed[name]}")
            else:
                unlisted.append(f"  {name} ({report.stem}): {cause}")
    if unlisted:
        sys.exit("\n".join([f"These tests were skipped, and are not in {sys.argv[1]}:", *unlisted]))


if __name__ == "__main__":
    main()
