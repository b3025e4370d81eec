"""Starts the binary under test on the files of tests/released/. The script that makes those files uses this too."""

import base64
import contextlib
import json
import math
import os
import shutil
import sqlite3
import subprocess
import time
from datetime import datetime
from pathlib import Path

import yaml

from harness import PATIENCE
from server_clock import ServerClock

# They replace all that a node would detect, so that no frozen file describes the machine that made it.
MACHINE_FLAGS = ["--disk", "100g", "--network", "1gbit", "--advertise", "127.0.0.1",
                 "--label", "kernel.version=6.1.0", "--label", "kernel.arch=x86_64", "--label", "cpu.arch=x86_64",
                 "--label", "cpu.numcores=4", "--label", "unique.hostname=frozen"]
NO_ENGINE = ["--docker-host", "none"]
_WORKER = ["--cpu", "4", "--memory", "8g", *MACHINE_FLAGS]
AGENT_FLAGS = {
    "w1": [*_WORKER, *NO_ENGINE, "--datacenter", "east", "--pool", "apps", "--label", "rack=r1", "--label", "class=ssd",
           "--resource", "licence=4", "--max-pods", "30"],
    "w2": [*_WORKER, "--pool", "boxes"],
    "w3": [*_WORKER, *NO_ENGINE, "--datacenter", "west-1", "--pool", "apps", "--label", "rack=r2"],
    "w4": [*_WORKER, *NO_ENGINE, "--pool", "spare"],
    "w5": [*_WORKER, *NO_ENGINE, "--pool", "spare"],
}


def seconds_of(timestamp):
    return datetime.fromisoformat(timestamp.replace("Z", "+00:00")).timestamp()


def local_values(cluster, directory):
    """What each placeholder in a frozen directory stands for on this machine."""
    return {"@DIRECTORY@": str(directory), "@ADDRESS@": cluster.address,
            "@BOOT@": Path("/proc/sys/kernel/random/boot_id").read_text().strip()}


class Release:
    """One folder of tests/released/."""

    def __init__(self, folder):
        self.folder = folder

    def load(self, name):
        text = (self.folder / name).read_text(encoding="utf-8")
        return yaml.safe_load(text) if name.endswith(".yaml") else json.loads(text)

    def copy_inputs(self, berth):
        shutil.copytree(self.folder / "inputs", berth.directory, dirs_exist_ok=True)

    def unpack(self, name, cluster, directory):
        """Makes a directory from its listing."""
        directory.mkdir(mode=0o700, parents=True)
        for relative, entry in self.load(name).items():
            path = directory / relative
            if entry["type"] == "directory":
                path.mkdir()
            elif entry["type"] == "fifo":
                os.mkfifo(path)
            else:
                text = entry["text"]
                for placeholder, value in local_values(cluster, directory).items():
                    text = text.replace(placeholder, value)
                path.write_text(text, encoding="utf-8")
            path.chmod(int(entry["mode"], 8))

    def start_server(self, cluster, store, clock):
        """Starts a server on one of the frozen stores, with its calendar set back to `clock`.

        Events, finished pods and the day's totals are dropped by age, so on today's date they would be gone.
        """
        self.copy_inputs(cluster.berth)
        data = cluster.berth.directory / "server"
        flags = self._prepare(cluster, store, data)
        command = ServerClock(cluster.berth, math.ceil(clock - time.time())).command
        cluster.launch_server("--mode", "master", "--listen", cluster.address, "--config", "config.yaml",
                              *MACHINE_FLAGS, *NO_ENGINE, *flags, command=command)
        cluster.await_server()

    def _prepare(self, cluster, store, data):
        """Puts the store in place, and returns the server's flags for it."""
        if store == "backup":
            return ["--restore", self.folder / "cluster.backup"]
        if store == "etcd":
            self.unpack("etcd-server.yaml", cluster, data)
            cluster.etcd.start(1)
            cluster.etcd.await_leader()
            for key, entry in self.load("etcd.yaml").items():
                value = entry["text"].encode() if "text" in entry else base64.b64decode(entry["base64"])
                cluster.etcd.put(key.encode(), value)
            return ["--store", cluster.etcd.url]
        if store == "sqlite":
            self.unpack("server.yaml", cluster, data)
        else:
            data.mkdir()
        with contextlib.closing(sqlite3.connect(data / "berth.db")) as database:
            database.executescript((self.folder / f"{store}.sql").read_text(encoding="utf-8"))
        return []


def _parsed(text):
    try:
        return json.loads(text)
    except ValueError:
        return text


def perform(cluster, step, clock=None):
    """Sends a step's `request` or runs its `command`, and returns the status and the reply.

    Events later than `clock` are left out, since they tell of the server's own start.
    """
    if "command" in step:
        berth = cluster.berth
        done = subprocess.run([berth.binary, *step["command"]], input=step.get("stdin", ""), capture_output=True,
                              encoding="utf-8", cwd=berth.directory, env=berth.env | step.get("env", {}),
                              timeout=PATIENCE)
        return {"status": done.returncode, "reply": _parsed(done.stdout)}
    method, path = step["request"].split()
    response = cluster.request(method, path, step.get("body"), step.get("token"), step.get("type", "application/json"))
    reply = _parsed(response.text)
    if path == "/api/v1/events?follow=false" and response.status == 200:
        reply = [event for event in reply if seconds_of(event["time"]) < clock]
    elif path == "/metrics":
        reply = dict(line.split()[2:] for line in reply.splitlines() if line.startswith("# TYPE"))
    return {"status": response.status, "reply": reply}
