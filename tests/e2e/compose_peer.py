"""Compares Berth's reading of a Compose file with what `docker-compose config` prints."""

import json
import re
import subprocess
from pathlib import Path


def compose_config(path, env):
    """Compose's own reading, or None if it refuses the file. It needs no engine, and `env` names none that exists."""
    done = subprocess.run(["docker-compose", "-f", path, "config", "--format", "json"], env=env, capture_output=True,
                          text=True)
    return json.loads(done.stdout.replace("$$", "$")) if done.returncode == 0 else None


def _safe(name):
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")


def _ports_of(spec):
    """Each as its target, its host port or 0, and its protocol."""
    for port in spec.get("ports", []):
        if not isinstance(port, dict):
            numbers, _, protocol = str(port).partition("/")
            *outer, inner = numbers.split(":")
            port = {"port": int(inner), "host": int(outer[-1] or 0) if outer else 0, "protocol": protocol or "tcp"}
        for protocol in ("tcp", "udp"):
            if port.get("protocol", "tcp") in (protocol, "both"):
                yield port.get("to", port["port"]), port.get("host", 0), protocol


def _has_mount(spec, mount):
    target = mount["target"].rstrip("/")
    volume = next((each for each in spec.get("volumes", []) if each["mount"] == target), None)
    if volume is None and mount["type"] == "bind":
        copies = [file for file in spec.get("files", []) if Path(file["path"]).is_relative_to(target)]
        return copies and all(Path(mount["source"], Path(file["path"]).relative_to(target)).read_bytes().decode()
                              == file["content"] for file in copies)
    if "source" not in mount:
        return volume is None or volume["scratch"]
    source = mount["source"].rstrip("/") if mount["type"] == "bind" else _safe(mount["source"])
    return (volume is not None and volume.get("path", volume.get("name")) == source
            and volume.get("readonly", False) == mount.get("read_only", False))


def differences(config, specs):
    """The keys of each service on which the two disagree."""
    by_name = {spec["name"]: spec for spec in specs}
    assert set(by_name) == set(map(_safe, config["services"]))
    for name, service in config["services"].items():
        spec = by_name[_safe(name)]
        test = service.get("healthcheck", {}).get("test")
        published = {(port["target"], int(port["published"]), port["protocol"])
                     for port in service.get("ports", []) if port.get("published")}
        environment = {key: value for key, value in service.get("environment", {}).items() if value is not None}
        agreed = {
            "project": spec["project"] == _safe(config["name"]),
            "image": spec["image"] == service.get("image", spec["image"]),
            "entrypoint": spec.get("command") == service["entrypoint"],
            "command": spec.get("args") == service["command"],
            "environment": spec.get("env", {}) == environment,
            "ports": {port for port in _ports_of(spec) if port[1]} == published,
            "expose": {int(port) for port in service.get("expose", [])} <= {port[0] for port in _ports_of(spec)},
            "volumes": all(_has_mount(spec, mount) for mount in service.get("volumes", [])),
            "secrets": {secret["target"] for secret in service.get("secrets", [])}
            == {file["path"] for file in spec.get("files", []) if "template" in file},
            "healthcheck": spec.get("healthcheck", {}).get("command")
            == (test and (test[1:] if test[0] == "CMD" else ["/bin/sh", "-c", test[1]])),
            "depends_on": set(spec.get("after", [])) == set(map(_safe, service.get("depends_on", {}))),
        } | {key: spec.get(key) == service.get(key) for key in ("user", "hostname", "cap_add", "labels", "sysctls")}
        yield from (f"{name}.{key}" for key, same in agreed.items() if not same)
