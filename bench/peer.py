"""What the drivers of the peers share: their command line, and running and measuring a server on loopback."""

import argparse
import os
import signal
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HOST = "127.0.0.1"
# An empty environment keeps out proxies, a peer's own settings and the address of any real cluster.
NO_ENVIRONMENT: dict[str, str] = {}


def problem_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser of the placement problem's arguments, to which a driver adds its own."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("nodes", type=Path, metavar="NODES.json")
    parser.add_argument("deployments", type=Path, metavar="DEPLOYMENTS.json")
    parser.add_argument("--strategy", choices=["spread", "binpack"], default="spread")
    return parser


def parse_problem(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parses the command line. From then on SIGTERM raises SystemExit, so that the peer is stopped on the way out."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return parser.parse_args()


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]
    return ports


def cpu_ms(pid: int) -> float:
    """The process's user and system time so far."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def rss_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
