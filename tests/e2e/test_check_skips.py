"""scripts/check_skips.py, which makes CI fail on a skip that is not listed."""

import subprocess

import pytest

from harness import ROOT


@pytest.mark.parametrize("cases, passes", [
    ('<testcase name="ran"/><testcase name="listed[1]"><skipped/></testcase>', True),
    ('<testcase name="listed_too"><skipped message="no etcd"/></testcase>', False),
    ('<testcase name="Suite.Test" status="disabled"/>', False),
    ("", False),
])
def test_only_listed_tests_may_be_skipped(tmp_path, cases, passes):
    (tmp_path / "list").write_text("# A comment.\nlisted: needs outside data\n")
    (tmp_path / "report.xml").write_text(f"<testsuite>{cases}</testsuite>")

    done = subprocess.run([ROOT / "scripts/check_skips.py", "list", "report.xml"], cwd=tmp_path, capture_output=True)

    assert (done.returncode == 0) == passes
    assert b"Traceback" not in done.stderr
