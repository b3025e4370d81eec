"""A calendar of a server's own, through the library that calendar_offset.cpp is built into."""

from datetime import datetime, timedelta, timezone
from pathlib import Path


class ServerClock:
    """Runs ahead of the real one by whole seconds. A server that is started with `command` follows it."""

    def __init__(self, berth, offset=0):
        self.berth = berth
        self.file = berth.directory / "clock"
        library = Path(berth.binary).with_name("libcalendar_offset.so")
        assert library.exists(), f"there is no {library}: build with scripts/test"
        self.command = ["env", f"LD_PRELOAD={library}", f"CALENDAR_OFFSET_FILE={self.file}",
                        "ASAN_OPTIONS=verify_asan_link_order=0", berth.binary]
        self.set(offset)

    def set(self, offset):
        self.offset = offset
        self.berth.write("clock.new", f"{offset}\n").replace(self.file)

    def now(self):
        return datetime.now(timezone.utc) + timedelta(seconds=self.offset)
