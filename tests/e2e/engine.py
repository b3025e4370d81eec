"""A real Podman service and a real registry, each of the test's own."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tarfile
import tempfile
from pathlib import Path

from harness import PATIENCE, wait_for

CONFIGURATION = """
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
http_proxy = false
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
[network]
network_config_dir = "{directory}/net"
"""


def why_unavailable():
    """The reason that no engine can be started, or None."""
    if os.geteuid() != 0:
        return "containers are tested only as root"
    programs = ("podman", "runc", "slirp4netns", "busybox", "docker-registry")
    missing = [program for program in programs if not shutil.which(program)]
    return f"there is no {', '.join(missing)}: run scripts/setup test" if missing else None


def _accepts(family, address):
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


def _pack_busybox(archive):
    applets = subprocess.run(["busybox", "--list"], capture_output=True, text=True, check=True).stdout.split()
    with tarfile.open(archive, "w", dereference=True) as tar:
        tar.add(shutil.which("busybox"), "bin/busybox")
        for applet in set(applets) - {"busybox"}:
            link = tarfile.TarInfo(f"bin/{applet}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)


class Engine:
    """An agent started with `flags` runs `image`, which has busybox's commands. Containers outlive `stop`."""

    image = "localhost/busybox:1"

    def __init__(self, bridged=False):
        """A bridged engine changes the firewall, so it is opened and closed only on a host of a Lan."""
        self.directory = Path(tempfile.mkdtemp(prefix="berth-", dir="/tmp"))  # Podman takes only short paths.
        self.socket = self.directory / "engine.sock"
        self.cgroup = self.directory.name
        self.flags = ["--docker-host", f"unix://{self.socket}", "--container-network",
                      self.directory.name if bridged else "slirp4netns", "--container-cgroup", f"/{self.cgroup}"]
        self.process = None
        self._registry = None
        self._env = {"PATH": os.environ["PATH"], "HOME": str(self.directory), "TMPDIR": str(self.directory),
                     "CONTAINERS_CONF": str(self.directory / "containers.conf"),
                     "CONTAINERS_REGISTRIES_CONF": str(self.directory / "registries.conf"),
                     "REGISTRY_AUTH_FILE": str(self.directory / "auth.json")}
        self._podman = ["podman", "--root", self.directory / "root", "--runroot", self.directory / "run",
                        "--tmpdir", self.directory / "tmp", "--storage-driver", "overlay", "--runtime", "runc"]
        # Bound without listening, so that no other test takes the registry's port.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", 0))
        self.registry = "{}:{}".format(*self._reservation.getsockname())

    def open(self):
        (self.directory / "net").mkdir()
        (self.directory / "net/bridge.conflist").write_text(json.dumps(self._bridge()))
        (self.directory / "auth.json").write_text("{}")
        (self.directory / "containers.conf").write_text(CONFIGURATION.format(directory=self.directory))
        (self.directory / "registries.conf").write_text(f'[[registry]]\nlocation = "{self.registry}"\ninsecure = true')
        _pack_busybox(self.directory / "busybox.tar")
        self.add_image(self.image)
        self.start()

    def _bridge(self):
        addresses = {"type": "host-local", "dataDir": str(self.directory / "addresses"),
                     "routes": [{"dst": "0.0.0.0/0"}], "ranges": [[{"subnet": "10.89.0.0/24", "gateway": "10.89.0.1"}]]}
        return {"cniVersion": "0.4.0", "name": self.directory.name, "plugins": [
            {"type": "bridge", "bridge": "containers", "isGateway": True, "ipMasq": True, "ipam": addresses},
            {"type": "portmap", "capabilities": {"portMappings": True}}]}

    def close(self):
        with contextlib.ExitStack() as cleanup:  # In reverse order, and each even if another fails.
            cleanup.callback(self._reservation.close)
            cleanup.callback(shutil.rmtree, self.directory)
            cleanup.callback(subprocess.run, ["umount", self.directory / "root/overlay"], capture_output=True)
            cleanup.callback(wait_for, "the engine's cgroups to go", self._remove_cgroups)
            cleanup.callback(self.podman, "rm", "--all", "--force", "--time", "0")
            cleanup.callback(self._remove_joined_containers)
            for process in filter(None, (self.process, self._registry)):
                cleanup.callback(process.wait)
                cleanup.callback(process.kill)

    def _remove_joined_containers(self):
        """Podman removes no container while another is on its network."""
        for container in self.containers():
            if "pod-network" not in json.dumps(container["Labels"]):
                self.podman("rm", "--force", "--time", "0", container["Id"])

    def _remove_cgroups(self):
        root = Path("/sys/fs/cgroup")
        tops = [*root.glob(self.cgroup), *root.glob(f"*/{self.cgroup}")]
        for directory, _, _ in (entry for top in tops for entry in os.walk(top, topdown=False)):
            with contextlib.suppress(OSError):
                for pid in Path(directory, "cgroup.procs").read_text().split():
                    os.kill(int(pid), signal.SIGKILL)  # Each exec leaves a monitor for five minutes.
                os.rmdir(directory)
        return not tops

    def _spawn(self, name, words, env):
        with (self.directory / f"{name}.log").open("ab") as log:
            return subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=env,
                                    cwd=self.directory)

    def start(self):
        words = [*self._podman, "system", "service", "-t", "0", f"unix://{self.socket}"]
        self.process = self._spawn("service", words, self._env)
        wait_for("the engine to listen", lambda: _accepts(socket.AF_UNIX, str(self.socket)))

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.socket.unlink()

    def podman(self, *words):
        """Runs a command on the engine's storage, whether or not the service runs, and returns its output."""
        done = subprocess.run([*self._podman, *map(str, words)], capture_output=True, text=True, env=self._env,
                              cwd=self.directory, timeout=PATIENCE)
        assert done.returncode == 0, f"podman {words}:\n{done.stderr}"
        return done.stdout

    def add_image(self, name, *instructions):
        """Adds an image of busybox, with Dockerfile instructions such as `USER 1000`."""
        self.podman("import", *(f"--change={line}" for line in instructions), self.directory / "busybox.tar", name)

    def containers(self):
        """Running or not, as `podman ps` lists them."""
        return json.loads(self.podman("ps", "--all", "--format", "json"))

    def inspect(self, pod):
        """The one container of the pod with that id."""
        [found] = [item for item in self.containers() if (item["Labels"] or {}).get("berth.pod") == pod]
        return json.loads(self.podman("inspect", found["Id"]))[0]

    # The registry, at `registry`. It accepts only `login`.

    login = "ann:p>?ss:w~~~rd"
    _HTPASSWD = "ann:$2b$04$ddWCImXXqSvtwizJSWvQ5./v9.ykkrtyQLu9WQOgqlqNjac20Pb9a"

    def publish(self, name, image=image):
        """Puts the image in the registry as `name`, and returns its digest."""
        if self._registry is None:
            (self.directory / "htpasswd").write_text(self._HTPASSWD)
            settings = {"version": 0.1, "http": {"addr": self.registry},
                        "storage": {"filesystem": {"rootdirectory": str(self.directory / "registry")}},
                        "auth": {"htpasswd": {"realm": "test", "path": str(self.directory / "htpasswd")}}}
            (self.directory / "registry.yml").write_text(json.dumps(settings))
            # It would take REGISTRY_AUTH_FILE for a setting of its own.
            self._registry = self._spawn("registry", [shutil.which("docker-registry"), "serve", "registry.yml"], {})
            wait_for("the registry to listen", lambda: _accepts(socket.AF_INET, self._reservation.getsockname()))
        self.podman("push", "--creds", self.login, "--digestfile", "digest", image, f"{self.registry}/{name}")
        return (self.directory / "digest").read_text()
