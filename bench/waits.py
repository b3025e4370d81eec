"""Measures how long a server keeps others waiting while it is busy."""

import contextlib
import math
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing.queues import Queue
from multiprocessing.synchronize import Event

from api_client import Client
from figure import Figure
from rig import BenchError

# With the longest that each should take, in ms. A heartbeat has no answer, and is taken from the same queue as a
# reader of events. A request for a route that does not exist waits for the thread that decides.
LIMITS = {"/health": 100, "a heartbeat or an event's reader": 100, "any other read": None, "a small deploy": 1000}


def ask_all_the_time(api: Client, stop: Event, results: "Queue[dict[str, float]]") -> None:
    longest = dict.fromkeys(LIMITS, 0.0)

    def ask(name: str, request: Callable[[int], object], pause: float) -> None:
        turn = 0
        while not stop.wait(pause):
            start = time.perf_counter()
            try:
                request(turn := turn + 1)
            except (BenchError, OSError):
                longest[name] = math.inf
            longest[name] = max(longest[name], 1000 * (time.perf_counter() - start))

    def deploy(turn: int) -> object:
        return api.call("deploy", [{"name": "bystander", "replicas": 0, "command": ["echo", str(turn)]}])

    def ask_for_nothing(_: int) -> None:
        with contextlib.suppress(BenchError):
            api.call("nothing")

    threads = [threading.Thread(target=ask, args=each) for each in zip(LIMITS, (
        lambda _: api.call("/health"), lambda _: api.call("events?follow=false&tail=1"), ask_for_nothing, deploy),
        (0.02, 0.02, 0.02, 0.5))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    results.put(longest)


@contextlib.contextmanager
def longest_waits(api: Client, during: str) -> Iterator[list[Figure]]:
    """The list is filled on leaving. The asking is done by another process, which this one's work does not delay."""
    figures: list[Figure] = []
    stop = multiprocessing.Event()
    results: "Queue[dict[str, float]]" = multiprocessing.Queue()
    asker = multiprocessing.Process(target=ask_all_the_time, args=(api, stop, results))
    asker.start()
    try:
        yield figures
    finally:
        stop.set()
        longest = results.get()
        asker.join()
    figures += [Figure(f"{during}: longest wait of {name}", "ms", span, limit=LIMITS[name], work=0,
                       target=f"{LIMITS[name]} ms" if LIMITS[name] else "") for name, span in longest.items()]
