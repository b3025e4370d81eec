"""The command line that the drivers of the peers share."""

import argparse
import signal
import sys
from pathlib import Path


def parse_problem(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the problem's arguments to the driver's own. From then on SIGTERM unwinds, so that the peer is stopped."""
    parser.add_argument("nodes", type=Path, metavar="NODES.json")
    parser.add_argument("deployments", type=Path, metavar="DEPLOYMENTS.json")
    parser.add_argument("--strategy", choices=["spread", "binpack"], default="spread")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return parser.parse_args()
