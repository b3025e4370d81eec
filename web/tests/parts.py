"""Runs `etcd` or `engine`, as tests/e2e/ does, until standard input ends.

It prints one line of JSON: the `flags` that make Berth use the part, or why it is `unavailable`.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

from engine import Engine, why_unavailable
from etcd import Etcd, why_no_etcd


def start_etcd(cleanup):
    etcd = Etcd(Path(cleanup.enter_context(tempfile.TemporaryDirectory())))
    cleanup.callback(etcd.close)
    etcd.start(1)
    etcd.await_leader()
    return ["--store", etcd.url]


def start_engine(cleanup):
    engine = Engine()
    cleanup.callback(engine.close)
    engine.open()
    return engine.flags


def main():
    why_not, start = {"etcd": (why_no_etcd, start_etcd), "engine": (why_unavailable, start_engine)}[sys.argv[1]]
    with contextlib.ExitStack() as cleanup:
        reason = why_not()
        print(json.dumps({"unavailable": reason} if reason else {"flags": start(cleanup)}), flush=True)
        sys.stdin.read()


main()
