"""Prometheus's own checker of metrics and rules."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE


def run_promtool(*words, stdin=""):
    """Checks that it succeeds, and skips the test where it is not installed."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    promtool = shutil.which("promtool") or shutil.which(cache / "berth/promtool")
    if not promtool:
        pytest.skip("there is no promtool: run scripts/setup test")
    done = subprocess.run([promtool, *words], input=stdin, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
